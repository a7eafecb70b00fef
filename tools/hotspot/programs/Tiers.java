package programs;

import org.graalvm.compiler.api.directives.GraalDirectives;

/** What a tiered runtime must get right: on-stack replacement, assumptions and endless recursion. */
public final class Tiers {
    /** Its own code gives up at once, so the loop reaches compiled speed only by on-stack replacement. */
    @Osr
    @Cases({"10", "300000"})
    static long hotLoop(int n) {
        if (n > 0) GraalDirectives.deoptimizeAndInvalidate();
        Heap.Node kept = Heap.list_(3);
        long x = 1;
        double d = 0.5;
        for (int i = 0; i < n; i++) {
            if (i % 100000 == 0) Host.yield(x);
            x = x * 31 + i + kept.value;
            d += i & 3;
        }
        return x + (long) d;
    }

    @Osr
    @Cases({"100000"})
    static long lockedLoop(int n) {
        Locks.Counter c = Locks.counter_();
        synchronized (c) {
            if (n > 0) GraalDirectives.deoptimizeAndInvalidate();
            for (int i = 0; i < n; i++) c.n += i;
            Host.yield(c.n);
        }
        Host.yield(0);
        return c.n;
    }

    static class Animal { int legs() { return 4; } }
    /** A class of its own, so that verifying Tiers does not load Bird. */
    static final class Nest { static Animal hatch_() { return new Bird(); } }
    static final class Bird extends Animal { @Override int legs() { return 2; } }

    static Animal animal_(int i, int birdAt) { return i == birdAt ? Nest.hatch_() : new Animal(); }

    /** Compiled while Animal has no subclass, so legs() is inlined with no check. */
    @Early(Animal.class)
    @Cases({"5 -1", "5 2"})
    static long herd(int n, int birdAt) {
        long legs = 0;
        for (int i = 0; i < n; i++) { legs = legs * 10 + animal_(i, birdAt).legs(); Host.yield(legs); }
        return legs;
    }

    static long forever_(long depth, Heap.Node p) { return forever_(depth + 1, p) + p.value; }

    @Cases({"0"})
    static long endless(long from) { return forever_(from, Heap.list_(1)); }

    @Cases({"7"})
    static long endlessCaught(long from) {
        try { return forever_(from, Heap.list_(1)); } catch (StackOverflowError e) { Host.yield(from); return -from; }
    }
}
