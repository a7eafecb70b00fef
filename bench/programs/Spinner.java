package programs;

/** The loop that the safepoint case interrupts. Another thread watches it turn, and stops it. */
public final class Spinner {
    public volatile long turns;
    public volatile boolean stop;

    public static void spin_(Spinner spinner) {
        do {
            spinner.turns++;
        } while (!spinner.stop);
    }

    @Cases("1")
    static long once(int stop) {
        Spinner spinner = new Spinner();
        spinner.stop = stop != 0;
        spin_(spinner);
        return spinner.turns;
    }
}
