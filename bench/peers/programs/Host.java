package programs;

/** The host that the captured code has in HotSpot. The peer says what a yield does. */
public final class Host {
    public static Runnable atLeaf = () -> { };

    public static void yield(long v) { atLeaf.run(); }

    // Only code that is installed and never run calls these.
    public static void emit(long v) { throw new UnsupportedOperationException(); }
    public static void gc() { throw new UnsupportedOperationException(); }
}
