import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Arrays;
import java.util.List;

/**
 * A JVM that the Go harness drives. Requests and answers are lines of words with tabs between.
 * An answer starts with "ok"; anything that goes wrong ends the JVM.
 *
 * <pre>
 * open WORD...   set up a case
 * time N         do its operation N times, and answer the nanoseconds that each part took
 * close          check its results, and answer what it has to report
 * </pre>
 */
final class Peer {
    interface Case {
        long[] time(int n) throws Throwable;
        default List<?> close() throws Throwable { return List.of(); }
    }
    interface Opener { Case open(String[] words) throws Throwable; }
    interface Loop { void run(int n) throws Throwable; }

    static void serve(Opener opener) throws Throwable {
        var requests = new BufferedReader(new InputStreamReader(System.in));
        Case current = null;
        for (String line; (line = requests.readLine()) != null; ) {
            String[] words = line.split("\t");
            StringBuilder answer = new StringBuilder("ok");
            switch (words[0]) {
                case "open" -> current = opener.open(Arrays.copyOfRange(words, 1, words.length));
                case "time" -> { for (long ns : current.time(Integer.parseInt(words[1]))) answer.append('\t').append(ns); }
                case "close" -> { for (Object word : current.close()) answer.append('\t').append(word); current = null; }
                default -> throw new IllegalArgumentException(line);
            }
            System.out.println(answer);
        }
    }

    static long[] timed(Loop loop, int n) throws Throwable {
        long start = System.nanoTime();
        loop.run(n);
        return new long[] {System.nanoTime() - start};
    }

    static void expect(String what, long got, long want) {
        if (got != want) throw new AssertionError(what + " is " + got + ", want " + want);
    }

    /** What Switches.descend_ should return. */
    static long descended(int depth, long a, long b) {
        return (((depth > 1 ? descended(depth - 1, a + 1, b + a) : 0) + a) ^ b) + 3;
    }
}
