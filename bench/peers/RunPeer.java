import java.lang.management.*;
import java.lang.reflect.Method;
import java.util.List;
import programs.*;

/**
 * RunPeer UNITS: HotSpot running the captured code. The cases are
 *
 * <pre>
 * run METHOD ARG RESULT     a method of Workloads
 * trace|roots|deopt DEPTH   an operation on that many frames of Switches
 * pause                     a safepoint, while another thread is in Spinner's loop
 * </pre>
 */
final class RunPeer {
    static final String DESCEND = "programs.Switches.descend_(Lprograms/Switches$Task;IJJ)J";
    static Captured captured;
    static Object kept; // so that no allocation is removed

    static Peer.Case run(String name, int arg, long want) throws Exception {
        Method m = Workloads.class.getDeclaredMethod(name, int.class);
        m.setAccessible(true);
        return n -> Peer.timed(times -> {
            for (int i = 0; i < times; i++) Peer.expect("the result", (Long) m.invoke(null, arg), want);
        }, n);
    }

    interface Leaf { long[] time() throws Throwable; }

    /** Returns what leaf does, when it is called beneath that many frames. */
    static long[] beneath(int depth, Leaf leaf) {
        long[][] result = {null};
        Host.atLeaf = () -> {
            try { result[0] = leaf.time(); } catch (Throwable e) { throw new AssertionError(e); }
        };
        var task = new Switches.Task();
        task.depth = depth;
        task.salt = 3;
        long want = Peer.descended(depth, task.salt, 7);
        Switches.run_(task);
        Peer.expect("the task's result", task.result, want);
        return result[0];
    }

    /** A Throwable records methods and bcis, and leaves their names for later: it is HotSpot's fastest trace. */
    static Peer.Case trace(int depth) {
        return n -> beneath(depth, () -> {
            long[] time = Peer.timed(times -> { for (int i = 0; i < times; i++) kept = new Throwable(); }, n);
            int frames = 0;
            for (var e : ((Throwable) kept).getStackTrace()) if (e.getMethodName().equals("descend_")) frames++;
            Peer.expect("the number of frames", frames, depth);
            return time;
        });
    }

    /** HotSpot walks roots only to collect. An array of over half of eden forces a young collection, which walks them once. */
    static Peer.Case roots(int depth) {
        var young = ManagementFactory.getGarbageCollectorMXBeans().stream().filter(c -> c.getName().equals("Copy")).findFirst().get();
        var eden = ManagementFactory.getMemoryPoolMXBeans().stream().filter(p -> p.getName().equals("Eden Space")).findFirst().get();
        int bytes = (int) (eden.getUsage().getMax() * 0.55);
        Peer.Loop collect = times -> {
            for (int i = 0; i < times; i++) { kept = new byte[bytes]; kept = null; }
        };
        return n -> beneath(depth, () -> {
            collect.run(2);
            long before = young.getCollectionCount();
            long[] time = Peer.timed(collect, n);
            Peer.expect("the number of collections", young.getCollectionCount() - before, n);
            return time;
        });
    }

    static Peer.Case deopt(int depth) {
        return n -> {
            long total = 0;
            for (int i = 0; i < n; i++) {
                long[] start = beneath(depth, () -> {
                    long[] now = {System.nanoTime()};
                    captured.code(DESCEND).invalidate();
                    return now;
                });
                total += System.nanoTime() - start[0];
                captured.install(DESCEND);
            }
            return new long[] {total};
        };
    }

    /** Looking for deadlocks among a few threads is the least that a public API does at a safepoint. */
    static Peer.Case pause() {
        var spinner = new Spinner();
        var thread = new Thread(() -> Spinner.spin_(spinner));
        var threads = ManagementFactory.getThreadMXBean();
        thread.setDaemon(true);
        thread.start();
        return new Peer.Case() {
            @Override public long[] time(int n) {
                long total = 0;
                for (int i = 0; i < n; i++) {
                    for (long seen = spinner.turns; spinner.turns == seen; ) Thread.yield();
                    long start = System.nanoTime();
                    kept = threads.findMonitorDeadlockedThreads();
                    total += System.nanoTime() - start;
                }
                return new long[] {total};
            }
            @Override public List<?> close() throws InterruptedException {
                spinner.stop = true;
                thread.join();
                return List.of();
            }
        };
    }

    static Peer.Case open(String[] words) throws Exception {
        return switch (words[0]) {
            case "run" -> run(words[1], Integer.parseInt(words[2]), Long.parseLong(words[3]));
            case "trace" -> trace(Integer.parseInt(words[1]));
            case "roots" -> roots(Integer.parseInt(words[1]));
            case "deopt" -> deopt(Integer.parseInt(words[1]));
            case "pause" -> pause();
            default -> throw new IllegalArgumentException(words[0]);
        };
    }

    public static void main(String[] args) throws Throwable {
        captured = new Captured(args[0]);
        System.gc(); // so that no young collection copies what Graal has left
        Peer.serve(words -> {
            Peer.Case c = open(words);
            return new Peer.Case() {
                @Override public long[] time(int n) throws Throwable { return c.time(n); }
                @Override public List<?> close() throws Throwable { captured.checkInUse(); return c.close(); }
            };
        });
    }
}
