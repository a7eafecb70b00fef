package programs;

/** Each entry point here is one run/NAME case. */
public final class Workloads {
    static int fib_(int n) { return n < 2 ? n : fib_(n - 1) + fib_(n - 2); }

    @Cases("25")
    static long recursion(int n) { return fib_(n); }

    /** The inner loop is not counted, so it polls on every turn. */
    @Cases("5000")
    static long polledLoop(int n) {
        long steps = 0;
        for (int i = 1; i <= n; i++) {
            for (long x = i; x != 1; steps++) x = (x & 1) == 0 ? x >> 1 : 3 * x + 1;
        }
        return steps;
    }

    interface Op { long apply(long x); }
    abstract static class Step implements Op {
        int k;
        abstract long next(long x);
    }
    static final class Add extends Step {
        @Override long next(long x) { return x + k; }
        @Override public long apply(long x) { return x - k; }
    }
    static final class Mix extends Step {
        @Override long next(long x) { return x ^ k; }
        @Override public long apply(long x) { return ~x + k; }
    }
    static final class Scale extends Step {
        @Override long next(long x) { return x * 3 + k; }
        @Override public long apply(long x) { return x * 5 - k; }
    }

    static Step[] steps_(int kinds) {
        Step[] steps = new Step[12];
        for (int i = 0; i < steps.length; i++) {
            steps[i] = i % kinds == 0 ? new Add() : i % kinds == 1 ? new Mix() : new Scale();
            steps[i].k = i + 1;
        }
        return steps;
    }

    @Cases("20000")
    static long virtualCalls(int laps) {
        long x = 1;
        Step[] steps = steps_(1);
        for (int i = 0; i < laps; i++) for (Step step : steps) x = step.next(x);
        return x;
    }

    @Cases("20000")
    static long megamorphicCalls(int laps) {
        long x = 1;
        Step[] steps = steps_(3);
        for (int i = 0; i < laps; i++) for (Step step : steps) x = step.next(x);
        return x;
    }

    @Cases("20000")
    static long interfaceCalls(int laps) {
        long x = 1;
        Step[] steps = steps_(3);
        for (int i = 0; i < laps; i++) for (Op op : steps) x = op.apply(x);
        return x;
    }

    static final class Tree { Tree left, right; int key; }

    static Tree tree_(int depth, int key) {
        Tree t = new Tree();
        t.key = key;
        if (depth > 0) { t.left = tree_(depth - 1, 2 * key); t.right = tree_(depth - 1, 2 * key + 1); }
        return t;
    }
    static long sum_(Tree t) { return t == null ? 1 : t.key + 3 * sum_(t.left) - sum_(t.right); }

    /** It allocates about 250 MB, so that every run pays for collections. */
    @Cases("3000")
    static long allocation(int rounds) {
        Tree kept = tree_(10, 5);
        long sum = 0;
        for (int i = 0; i < rounds; i++) sum += sum_(tree_(10, i));
        return sum + sum_(kept);
    }

    static final class Failure extends RuntimeException {
        long code;
        Failure() { super(null, null, false, false); }
    }

    static long dive_(int depth, Failure failure) {
        if (depth > 0) return dive_(depth - 1, failure) + 1;
        failure.code++;
        throw failure;
    }

    /** The exception is made once: the time is that of unwinding six frames. */
    @Cases("1000")
    static long exceptions(int n) {
        Failure failure = new Failure();
        long sum = 0;
        for (int i = 0; i < n; i++) {
            try { sum += dive_(5, failure); } catch (Failure f) { sum += f.code; }
        }
        return sum;
    }
}
