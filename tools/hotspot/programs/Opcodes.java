package programs;

/** The instructions that the other programs leave out. */
public final class Opcodes {
    interface Named { int id(); default int twice() { return 2 * id(); } }
    static class Base implements Named {
        boolean z; byte b; char c; short s; int i; long j; float f; double d; Base next;
        @Override public int id() { return 1; }
        private int secret_() { return i + 1; }
    }
    static class Derived extends Base { @Override public int id() { return super.id() + 10; } }
    static final class Plain { }
    static byte smallStatic;
    static double doubleStatic;
    static long calls;

    @Cases({"1.5", "-3e9", "1e30", "NaN", "-0.0", "70000.7"})
    static long conversions(double d) {
        float f = (float) d;
        int i = (int) d;
        long l = (long) d;
        Host.emit((int) f); Host.emit((long) f); Host.emit((byte) i); Host.emit((char) i); Host.emit((short) i);
        Host.emit(d < 1 ? 1 : d > 2 ? 2 : 3); Host.emit(f < 1 ? 1 : f > 2 ? 2 : 3);
        return (long) ((float) l + (double) l + (float) i + (double) i + (double) -f) + (int) l;
    }

    @Cases({"7.5 2", "-7.5 2", "1e300 7"})
    static double remainders(double a, float b) { return a % b + 7.25f % b + a / b - (b - 1); }

    @Cases({"-77 3", "-9223372036854775808 -1", "123456789012 67"})
    static long integers(long a, int b) {
        int x = (int) a;
        x += 1000;
        return (a << b ^ a >> b ^ a >>> b | a & -a) + a % b + a / b + (x << b ^ x >> b ^ x >>> b) + x % b;
    }

    @Cases({"-1000", "7", "100000", "8"})
    static int sparse(int key) {
        switch (key) { case -1000: return 1; case 7: return 2; case 100000: return 3; default: return 4; }
    }

    @Cases({"3 -130", "40 70000", "-1 0"})
    static long arrays(int n, int v) {
        boolean[] z = new boolean[n]; byte[] b = new byte[n]; char[] c = new char[n]; short[] s = new short[n];
        float[] f = new float[n]; double[] d = new double[n]; long[] j = new long[n]; int[] i = new int[n];
        z[1] = v < 0; b[1] = (byte) v; c[1] = (char) v; s[1] = (short) v; f[1] = v * 0.5f; d[1] = v * 0.25;
        long old = j[2]++ + (j[1] += v) + i[1]++ + (i[2] = v);
        Host.yield(old);
        return (z[1] ? 1 : 0) + b[1] + c[1] + s[1] + (long) f[1] + (long) d[1] + j[1] + j[2] + i[1] + i[2] + z.length;
    }

    @Cases({"-130", "70000"})
    static long virtualArrays(int v) {
        byte[] b = {1, (byte) v, 3};
        char[] c = {(char) v, 'x'};
        long[] j = {v, 5};
        Base[] all = {new Base(), null};
        all[0].z = true; all[0].b = (byte) v; all[0].s = (short) v; all[0].f = v;
        Host.yield(v);
        return b[0] + b[1] + b[2] + c[0] + c[1] + j[0] + j[1] + all[0].b + all[0].s + (long) all[0].f + (all[0].z ? 1 : 0);
    }

    static Object object_(int i) {
        return i == 0 ? new Base() : i == 1 ? new Derived() : i == 2 ? new Plain() : i == 3 ? new Derived[2] : i == 4 ? new int[1] : null;
    }

    @Cases({"-130", "70000"})
    static long fields(int v) {
        Base o = (Base) object_(1);
        o.z = v < 0; o.b = (byte) v; o.c = (char) v; o.s = (short) v; o.f = v; o.d = v; o.next = o;
        long old = o.j++ + o.i++;
        smallStatic = (byte) v; doubleStatic = v;
        Host.yield(old);
        o.secret_();
        return (o.z ? 1 : 0) + o.b + o.c + o.s + o.i + o.j + (long) (o.f + o.next.d + doubleStatic) + smallStatic + o.secret_();
    }

    @Cases({"0", "1", "2", "3", "4", "5"})
    static int types(int i) {
        Object o = object_(i);
        Host.emit((o instanceof Named ? 1 : 0) | (o instanceof Base[] ? 2 : 0) | (o instanceof Object[] ? 4 : 0)
            | (o instanceof Cloneable ? 8 : 0) | (o instanceof Named[] ? 16 : 0) | (o == object_(5) ? 32 : 0));
        return ((Named) o).twice();
    }

    static void store_(Object[] a, Object o) { a[0] = o; }

    @Cases({"0 0", "0 1", "1 1", "1 2", "2 2", "2 5", "3 3", "3 4"})
    static int stores(int array, int value) {
        Object[] a = array == 0 ? new Derived[1] : array == 1 ? new Named[1] : array == 2 ? new Object[1] : new Base[1][];
        try { store_(a, object_(value)); } catch (ArrayStoreException e) { return -1; }
        return a[0] == null ? 0 : 1;
    }

    @Cases({"3 4", "0 2", "2 -1"})
    static long grid(int rows, int columns) {
        long[][] g = new long[rows][columns];
        int[][][] ragged = new int[2][rows][];
        for (int r = 0; r < rows; r++) for (int c = 0; c < columns; c++) g[r][c] = r * 10 + c;
        Host.gc();
        long sum = ragged[1].length;
        for (long[] row : g) for (long v : row) sum = sum * 3 + v;
        return sum;
    }

    @Cases({"20 0 3 15", "20 3 0 15", "20 0 10 15"})
    static long copies(int n, int from, int to, int count) {
        int[] ints = Heap.squares_(n);
        Object[] objects = new Object[n], others = new Object[n];
        for (int i = 0; i < n; i++) objects[i] = object_(i % 6);
        System.arraycopy(ints, from, ints, to, count);
        System.arraycopy(objects, from, others, to, count);
        Host.gc();
        long sum = 0;
        for (int i = 0; i < n; i++) sum = sum * 3 + ints[i] + (others[i] instanceof Base ? 1 : 0);
        return sum;
    }

    static void copy_(Object from, Object to, int count) { System.arraycopy(from, 0, to, 1, count); }
    static void copyChecked_(Object[] from, Object[] to, int count) { System.arraycopy(from, 0, to, 0, count); }

    @Cases({"0", "1", "2", "3", "4"})
    static long checkedCopies(int count) {
        Object[] from = {object_(1), null, object_(0), object_(2)};
        Base[] to = new Base[4];
        byte[] b = new byte[count + 40]; char[] c = new char[count + 40]; double[] d = new double[count + 40];
        b[0] = -7; c[0] = 'c'; d[0] = 2.5;
        System.arraycopy(b, 0, b, 1, count + 30);
        System.arraycopy(c, 0, c, 1, count + 30);
        copy_(d, d, count);
        try { copyChecked_(from, to, count); copy_(b, c, count); } catch (ArrayStoreException e) { Host.emit(count); }
        return b[1] + c[1] + (long) d[1] + (to[0] == null ? 0 : 1000) + (to[2] == null ? 0 : 2000);
    }

    @Cases({"0 1", "1 1"})
    static int sameClass(int a, int b) { return object_(a).getClass() == object_(b).getClass() ? 1 : 0; }

    @Cases({"-5 3", "9 -2"})
    static long library(int a, long b) {
        return Math.abs(a) + Math.abs(b) + Math.min(a, 1) + Math.max(b, 0) + (long) Math.floor(a / 2.0) + (long) Math.max(a * 1.5, 2)
            + Double.doubleToRawLongBits(a) + Float.floatToRawIntBits(b) + Long.bitCount(b) + Integer.numberOfLeadingZeros(a);
    }

    static synchronized long count_(int fail) {
        Host.yield(++calls);
        if (fail != 0) throw new IllegalStateException();
        return calls;
    }

    @Cases({"0", "1"})
    static long staticLock(int fail) {
        calls = 0;
        try { return count_(fail); } catch (IllegalStateException e) { return -calls; } finally { Host.yield(9); }
    }

    /** Long-lived objects that point at new ones. */
    @Cases({"10 20", "3000 30000"})
    static long mutate(int slots, int rounds) {
        Heap.Node[] table = new Heap.Node[slots];
        for (int i = 0; i < slots; i++) table[i] = new Heap.Node(i, null);
        for (int i = 0; i < rounds; i++) {
            table[i * 7 % slots].next = Heap.list_(3);
            if (i % 5 == 0) table[i % slots] = new Heap.Node(i, table[(i + 1) % slots].next);
        }
        long sum = 0;
        for (Heap.Node p : table) sum += Heap.sum_(p);
        return sum;
    }
}
