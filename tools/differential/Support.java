package programs;

/** What all generated programs share. */
public final class Support {
    static final class Node {
        boolean z; byte b; char c; short s; int i; long j; float f; double d;
        Node next = this; // never null
        Node other;       // often null

        Node(long seed) { i = (int) seed; j = seed * 3; }
        synchronized long add(long v) { return j += v; }
        synchronized long report_(long v) { Host.emit(v); return j ^= v; }
    }

    static class Failure extends RuntimeException {
        final Node payload;
        Failure(Node payload) { super(null, null, false, false); this.payload = payload; }
    }
    static final class Fatal extends Failure { Fatal(Node payload) { super(payload); } }

    static Node node_(long seed) { return new Node(seed); }

    static int kind_(RuntimeException e) {
        return e instanceof Fatal ? 1 : e instanceof Failure ? 2 : e instanceof NullPointerException ? 3
            : e instanceof ArithmeticException ? 4 : e instanceof ClassCastException ? 5 : 6;
    }

    /** The capture tool initializes only the classes of a file that has a case. */
    @Cases("3")
    static long check(int seed) { return kind_(new Fatal(node_(seed))); }
}
