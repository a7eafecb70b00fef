import java.lang.management.ManagementFactory;
import java.util.List;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** HotSpot's continuations, with the frames of programs/Switches.java. A case is PATTERN DEPTH COUNT. */
final class LoomPeer {
    static final ContinuationScope SCOPE = new ContinuationScope("peer"), INNER = new ContinuationScope("inner");

    static final class Task implements Runnable {
        final int depth;
        final long want;
        boolean stayAtLeaf, descendAgain;
        long salt = 3, result;

        Task(int depth, boolean stayAtLeaf, boolean descendAgain) {
            this.depth = depth;
            this.stayAtLeaf = stayAtLeaf;
            this.descendAgain = descendAgain;
            want = Peer.descended(depth, salt, 7);
        }

        @Override public void run() {
            do {
                result = descend(this, depth, salt, 7);
            } while (descendAgain);
        }
    }

    static long descend(Task task, int depth, long a, long b) {
        long result = 0;
        if (depth > 1) {
            result = descend(task, depth - 1, a + 1, b + a);
        } else {
            do {
                Continuation.yield(SCOPE);
            } while (task.stayAtLeaf);
        }
        return ((result + a) ^ b) + task.salt;
    }

    static Continuation start(Runnable body) {
        Continuation c = new Continuation(SCOPE, body);
        c.run();
        return c;
    }

    static void finish(Task task, Continuation c) {
        c.run();
        if (!c.isDone()) throw new AssertionError("the continuation did not finish");
        Peer.expect("the task's result", task.result, task.want);
        task.result = 0;
    }

    static void createAndFinish(Task task, int n) {
        for (int i = 0; i < n; i++) finish(task, start(task));
    }

    static Continuation[] park(Runnable body, int count) {
        Continuation[] all = new Continuation[count];
        for (int i = 0; i < count; i++) all[i] = start(body);
        return all;
    }

    /** One that had finished would throw. */
    static void resume(Continuation[] all, int laps) {
        for (int lap = 0; lap < laps; lap++) for (Continuation c : all) c.run();
    }

    static void finishAll(Task task, Continuation[] all) {
        task.stayAtLeaf = task.descendAgain = false;
        for (Continuation c : all) finish(task, c);
    }

    static void spawn(Task task, int count, int times) {
        for (int i = 0; i < times; i++) finishAll(task, park(task, count));
    }

    /** Takes every branch in short-lived continuations, so that timed frames are compiled and stay so. */
    static void warmUp(boolean nested) {
        for (int i = 0; i < 30_000; i++) {
            Task task = new Task(1 + i % 12, i % 5 < 3, i % 5 >= 3);
            Continuation[] all = park(nested ? nest(task) : task, 2);
            resume(all, 3);
            finishAll(task, all);
            createAndFinish(task, 3);
        }
    }

    static Runnable nest(Task task) { return () -> new Continuation(INNER, task).run(); }

    static long usedHeap() {
        System.gc();
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    static Peer.Case open(String pattern, int depth, int count) {
        boolean again = pattern.startsWith("descend"), nested = pattern.equals("nested");
        boolean spawn = pattern.equals("spawn");
        Task task = new Task(depth, !again && !spawn && count > 0, again);
        if (spawn) return n -> Peer.timed(times -> spawn(task, count, times), n);
        if (count == 0) return n -> Peer.timed(times -> createAndFinish(task, times), n);
        if (nested) warmUp(true);
        long before = usedHeap();
        Continuation[] all = park(nested ? nest(task) : task, count);
        // A collection sends parked frames down Loom's slow path, so no timed case has one here.
        long grown = pattern.equals("bytes") ? usedHeap() - before : 0;
        return new Peer.Case() {
            @Override public long[] time(int n) throws Throwable { return Peer.timed(laps -> resume(all, laps), n); }
            @Override public List<?> close() { finishAll(task, all); return List.of(grown); }
        };
    }

    public static void main(String[] args) throws Throwable {
        warmUp(false);
        Peer.serve(words -> open(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2])));
    }
}
