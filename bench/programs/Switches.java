package programs;

/** The frames of the continuation and frame cases. The Loom peer has the same ones. */
public final class Switches {
    /** What a continuation is to do. Many may share one. */
    public static final class Task {
        public int depth;
        public boolean stayAtLeaf, descendAgain;
        public long salt, result;
    }

    public static void run_(Task task) {
        do {
            task.result = descend_(task, task.depth, task.salt, 7);
        } while (task.descendAgain);
    }

    /** Each frame holds a reference and two longs across its call. */
    static long descend_(Task task, int depth, long a, long b) {
        long result = 0;
        if (depth > 1) {
            result = descend_(task, depth - 1, a + 1, b + a);
        } else {
            do {
                Host.yield(b);
            } while (task.stayAtLeaf);
        }
        return ((result + a) ^ b) + task.salt;
    }

    @Cases({"1", "10", "100"})
    static long once(int depth) {
        Task task = new Task();
        task.depth = depth;
        task.salt = 3;
        run_(task);
        return task.result;
    }
}
