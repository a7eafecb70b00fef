package programs;

import org.graalvm.compiler.api.directives.GraalDirectives;
import programs.Support.*;

public final class P86 {
    static long total;
    static Node root;
    static Node m0_(Node v1, Node v2, float v3) {
        long acc = 99;
        if ((((int) acc) <= (v2.i + ((int) acc)))) {
            Host.yield(acc + ((long) v1.j));
            /* confined */ {
                Node v4 = new Node(acc);
                Node v5 = new Node(((long) acc));
                v4.next = v5; v5.next = v4;
                v4.other = root;
                v5.next = v1;
                float[] v6 = (new float[] {v3, v3, v3, v3});
                Host.yield(acc + (((long) acc) | (0L)));
                char v7 = ((char) ((int) acc));
                if (((acc >> 2) + (-130) & 3) == 1) root = v5;
                acc = acc * 31 + v4.next.next.i;
                acc = acc * 31 + v5.j;
                acc = acc * 31 + (long) (v6[3] * 8);
                acc = acc * 31 + v7;
            }
        }
        v1.next.f = ((v3 * v2.f) - (v3 + v3));
        for (int v8 = (root.i / (((int) acc) & 0xFFFF | 1)) & 3; v8 >= 0; v8--) {
            v1.next.i = ((((int) acc) << v2.i) & (v8 >>> v8));
            for (int v9 = ((int) ((short) ((int) acc))) & 3; v9 >= 0; v9--) {
                Host.yield(acc + (((long) acc) << v1.j));
                for (long v10 = ((((Shape) new Disc()) instanceof Square) ? ((long) acc) : -(41L)) & 15; v10 != 0; v10 >>= 1) {
                    Host.yield(acc + (v2.z ? root.j : -v10));
                    Host.yield(acc + ((v1.other == v1) ? (41L) : -v10));
                    acc = acc * 31 + v10;
                }
                acc = acc * 31 + v9;
            }
            acc = acc * 31 + v8;
        }
        acc = acc * 31 + v1.j;
        acc = acc * 31 + v2.j;
        acc = acc * 31 + (long) (v3 * 8);
        return new Node(acc);
    }
    interface Op { byte apply(float v1, float v2); }
    abstract static class Shape implements Op { int state; abstract float area(float v1); }
    static class Square extends Shape {
        public synchronized float area(float v1) {
            long acc = 87;
            acc += state++;
            if (((acc >> 3) + ((int) acc) & 3) == 1) throw new Failure(new Node(((long) acc)));
            acc = acc * 31 + (long) (v1 * 8);
            return ((float) (short) acc / 8);
        }
        public byte apply(float v1, float v2) {
            long acc = 42;
            acc += state++;
            double v3 = ((double) ((char) (root.next.i >> ((int) acc))));
            acc = acc * 31 + (long) (v1 * 8);
            acc = acc * 31 + (long) (v2 * 8);
            acc = acc * 31 + (long) (v3 * 8);
            return ((byte) acc);
        }
    }
    static final class Disc extends Shape {
        public float area(float v1) {
            long acc = 28;
            acc += state++;
            acc += m0_(root.next.next, Support.node_(((long) acc)), v1).next.j;
            acc = acc * 31 + (long) (v1 * 8);
            return ((float) (short) acc / 8);
        }
        public byte apply(float v1, float v2) {
            long acc = 88;
            acc += state++;
            Host.yield(acc + root.next.add((0L)));
            acc = acc * 31 + (long) (v1 * 8);
            acc = acc * 31 + (long) (v2 * 8);
            return ((byte) acc);
        }
    }
    static final class Cube extends Square {
        public float area(float v1) {
            long acc = 46;
            acc += state++;
            try {
                Host.emit(acc + (((long) acc) | ((long) acc)));
                long[] v2 = (new long[] {((long) acc), ((long) acc), ((long) acc), ((long) acc)});
                acc = acc * 31 + v2[3];
            }
            catch (Fatal v3) {
                Node v4 = v3.payload;
                acc += m0_(v4, v4, ((float) ((char) root.i))).next.i;
                if (((acc >> 0) + (17) & 3) == 2) throw v3;
                acc = acc * 31 + v4.next.j;
            }
            acc = acc * 31 + (long) (v1 * 8);
            return ((float) (short) acc / 8);
        }
    }
    static Shape shape_(int i) { return (i & 3) == 0 ? new Cube() : (i & 1) == 0 ? new Disc() : new Square(); }
    static Node m3_(long v1, Shape v2) {
        long acc = 63;
        acc += (long) (v2.area(((float) root.d)) * 8);
        /* confined */ {
            Node v3 = new Node(acc);
            Node v4 = new Node(((long) acc));
            v3.next = v4; v4.next = v3;
            v3.other = root;
            v4.f = (((float) (short) acc / 8) + (3.25f));
            Node[] v5 = {v3, v4, root, v3};
            synchronized (v3) {
                Host.yield(acc + (v1 & (1L)));
                long v6 = ((((long) acc) >> v1) + v1);
                acc = acc * 31 + v6;
            }
            acc = acc * 31 + (long) (v3.f * 8);
            acc = acc * 31 + v4.j;
            acc = acc * 31 + v5[0].i;
        }
        synchronized (root) {
            acc += m0_(Support.node_(v1), new Node(v1), ((float) ((int) acc))).i;
        }
        acc = acc * 31 + v1;
        acc = acc * 31 + v2.state;
        return Support.node_(acc);
    }
    static float m4_(int[] v1, float v2) {
        long acc = 99;
        synchronized (root) {
            switch (((int) acc & 7) * 1) {
                case 0: acc += ((long) acc);
                case 1: acc += ((long) acc); break;
                case 2: acc += root.next.j;
                case 3: acc += (41L);
                case 4: acc += (41L); break;
                default: {
                    root.other = root.next;
                }
            }
        }
        /* confined */ {
            Node v3 = new Node(acc);
            Node v4 = new Node(((long) acc));
            v3.next = v4; v4.next = v3;
            v3.other = root;
            v4.next = new Node(((long) acc));
            long[] v5 = (new long[] {((long) acc), ((long) acc), ((long) acc), ((long) acc)});
            acc += m3_(v5[1], ((Shape) new Cube())).next.j;
            /* confined */ {
                Node v6 = new Node(acc);
                Node v7 = new Node(((long) acc));
                v6.next = v7; v7.next = v6;
                v6.other = root;
                v7.next = new Node(((long) acc));
                double[] v8 = (new double[] {((double) (short) acc / 8), ((double) (short) acc / 8), ((double) (short) acc / 8), ((double) (short) acc / 8)});
                acc += ((Op) new Square()).apply((v2 * v2), v4.f);
                float v9 = ((v2 - v6.f) * (((float) (short) acc / 8) - v2));
                acc = acc * 31 + v6.i;
                acc = acc * 31 + v7.j;
                acc = acc * 31 + (long) (v8[0] * 8);
                acc = acc * 31 + (long) (v9 * 8);
            }
            acc = acc * 31 + v3.next.j;
            acc = acc * 31 + v4.j;
            acc = acc * 31 + v5[1];
        }
        try {
            acc += ((Op) shape_(((int) acc))).apply((v2 * v2), ((((double) (short) acc / 8) < root.next.d) ? (-0.0f) : -v2));
            Host.yield(acc + ((long) acc));
            if (((acc >> 1) + (17) & 3) == 3) throw new Failure(new Node(((long) acc)));
        }
        catch (Fatal v10) {
            Node v11 = v10.payload;
            if (((acc >> 3) + v1[((int) acc) & 3] & 3) == 3) return ((float) (short) acc / 8);
            acc = acc * 31 + v11.j;
        }
        catch (Failure v12) {
            Node v13 = v12.payload;
            acc = acc * 31 + v13.next.j;
        }
        acc = acc * 31 + v1[2];
        acc = acc * 31 + (long) (v2 * 8);
        return ((float) (short) acc / 8);
    }
    @Cases({"70 7389381501468184401 232.5", "117 389 130.875", "-14 34791453 53.75"})
    static long run(int v1, long v2, double v3) {
        long acc = 36;
        total = 0;
        root = Support.node_(v2);
        byte v4 = ((byte) ((int) (v1 & v1)));
        try { acc = acc * 31 + m0_(new Node(v2), new Node(((long) acc)), (((float) (short) acc / 8) * ((float) (short) acc / 8))).next.i; }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + (long) (((Shape) shape_(((int) acc))).area((((float) (short) acc / 8) + root.f)) * 8); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + ((Op) shape_(v1)).apply(((float) (short) acc / 8), (((float) (short) acc / 8) * root.f)); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + m3_(((((double) (short) acc / 8) < (0.25)) ? root.j : -v2), ((Shape) shape_(v1))).next.i; }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + (long) (m4_((new int[] {v1, ((int) acc), v1, ((int) acc)}), ((-1e10f) - ((float) (short) acc / 8))) * 8); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        Host.emit(acc);
        if (((acc >> 2) + v1 & 3) == 2) throw new Failure(Support.node_(v2));
        for (int v5 = v1 & 3; v5 >= 0; v5--) {
            try {
                Host.emit(acc + v2);
                /* confined */ {
                    Node v6 = new Node(acc);
                    Node v7 = new Node(v2);
                    v6.next = v7; v7.next = v6;
                    v6.other = root;
                    v7.b = ((byte) (((int) acc) << v5));
                    double[] v8 = (new double[] {v3, v3, v3, v3});
                    acc += ((Op) new Square()).apply((v7.f - v6.f), (((float) (short) acc / 8) + (-0.0f)));
                    v6.other = root.next;
                    acc = acc * 31 + v6.next.next.next.next.j;
                    acc = acc * 31 + (long) (v7.d * 8);
                    acc = acc * 31 + (long) (v8[2] * 8);
                }
                if (((acc >> 0) + root.next.i & 3) == 1) throw new Fatal(new Node(v2));
            }
            catch (Fatal v9) {
                Node v10 = v9.payload;
                Host.emit(acc + ((long) v10.f));
                if (((acc >> 1) + v1 & 3) == 2) throw v9;
                acc = acc * 31 + v10.j;
            }
            catch (Failure v11) {
                Node v12 = v11.payload;
                v12.c = ((char) ((-1) * ((int) v3)));
                acc = acc * 31 + v12.next.i;
            }
            acc = acc * 31 + v5;
        }
        acc += total + root.j;
        acc = acc * 31 + v1;
        acc = acc * 31 + v2;
        acc = acc * 31 + (long) (v3 * 8);
        acc = acc * 31 + v4;
        return ((long) acc);
    }
}
