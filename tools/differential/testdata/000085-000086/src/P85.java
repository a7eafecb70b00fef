package programs;

import org.graalvm.compiler.api.directives.GraalDirectives;
import programs.Support.*;

public final class P85 {
    static long total;
    static Node root;
    static byte m0_(byte v1) {
        long acc = 55;
        for (int v2 = (root.i ^ ((int) acc)) & 3; v2 >= 0; v2--) {
            synchronized (root) {
                if (((acc >> 2) + v2 & 3) == 1) return ((byte) acc);
                root.next = root.next;
            }
            if (((root.z ? root.j : -((long) acc)) <= (root.j << ((long) acc)))) {
                int v3 = v2;
                if (((acc >> 0) + ((Square) ((Shape) new Disc())).state & 3) == 2) throw new Failure(Support.node_(((long) acc)));
                acc = acc * 31 + v3;
            }
            acc = acc * 31 + v2;
        }
        switch (((int) acc & 7) * 1000) {
            case 0: acc += ((long) acc);
            case 1000: acc += ((long) acc); break;
            case 2000: acc += (0L); break;
            case 3000: acc += ((long) acc);
            case 4000: acc += total; break;
            default: {
                root.next.f = ((root.f / root.f) * (((float) (short) acc / 8) * ((float) (short) acc / 8)));
                root.next.i = ((int) acc);
            }
        }
        synchronized (root) {
            Host.yield(acc + root.j);
        }
        acc = acc * 31 + v1;
        return ((byte) acc);
    }
    interface Op { int apply(double v1, double v2); }
    abstract static class Shape implements Op { int state; abstract byte area(long[] v1); }
    static class Square extends Shape {
        public byte area(long[] v1) {
            long acc = 40;
            acc += state++;
            switch (((int) acc & 7) * 1) {
                case 0: acc += total;
                case 1: acc += root.j; break;
                case 2: acc += v1[((int) acc) & 5]; break;
                case 3: acc += total;
                case 4: acc += v1[((int) acc) & 3]; break;
                default: {
                    acc += m0_(((byte) (root.i - ((int) acc))));
                }
            }
            acc = acc * 31 + v1[0];
            return ((byte) acc);
        }
        public synchronized int apply(double v1, double v2) {
            long acc = 8;
            acc += state++;
            /* confined */ {
                Node v3 = new Node(acc);
                Node v4 = new Node(((long) acc));
                v3.next = v4; v4.next = v3;
                v3.other = root;
                v4.j = v4.j;
                byte[] v5 = (new byte[] {((byte) acc), ((byte) acc), ((byte) acc), ((byte) acc)});
                if (((acc >> 2) + v3.i & 3) == 1) GraalDirectives.deoptimizeAndInvalidate();
                acc += m0_(((byte) (((Square) ((Shape) shape_(((int) acc)))).state / ((-130) | 1))));
                acc = acc * 31 + v3.b;
                acc = acc * 31 + v4.j;
                acc = acc * 31 + v5[0];
            }
            acc = acc * 31 + (long) (v1 * 8);
            acc = acc * 31 + (long) (v2 * 8);
            return ((int) acc);
        }
    }
    static final class Disc extends Shape {
        public byte area(long[] v1) {
            long acc = 16;
            acc += state++;
            synchronized (root) {
                acc += m0_(((byte) ((Square) ((Shape) new Disc())).state));
            }
            acc = acc * 31 + v1[2];
            return ((byte) acc);
        }
        public synchronized int apply(double v1, double v2) {
            long acc = 36;
            acc += state++;
            switch (((int) acc & 7) * 1) {
                case 0: acc += root.j; break;
                case 1: acc += root.j;
                case 2: acc += root.j;
                case 3: acc += root.next.j; break;
                case 4: acc += root.next.j; break;
                default: {
                    /* confined */ {
                        Node v3 = new Node(acc);
                        Node v4 = new Node(((long) acc));
                        v3.next = v4; v4.next = v3;
                        v3.other = root;
                        v4.next = new Node(((long) acc));
                        char[] v5 = (new char[] {((char) acc), ((char) acc), ((char) acc), ((char) acc)});
                        synchronized (v3) {
                            Host.yield(acc + v3.add((0L)));
                            acc += m0_(((byte) (((17) < ((int) acc)) ? (17) : -((int) acc))));
                        }
                        if (((acc >> 0) + v3.i & 3) == 2) root = v4;
                        acc = acc * 31 + v3.j;
                        acc = acc * 31 + v4.next.i;
                        acc = acc * 31 + v5[0];
                    }
                }
            }
            acc = acc * 31 + (long) (v1 * 8);
            acc = acc * 31 + (long) (v2 * 8);
            return ((int) acc);
        }
    }
    static final class Cube extends Square {
        public byte area(long[] v1) {
            long acc = 62;
            acc += state++;
            acc += m0_(((byte) ((3) * ((int) acc))));
            acc = acc * 31 + v1[3];
            return ((byte) acc);
        }
    }
    static Shape shape_(int i) { return (i & 3) == 0 ? new Cube() : (i & 1) == 0 ? new Disc() : new Square(); }
    static Node m3(char v1, byte v2, Node[] v3) {
        long acc = 13;
        synchronized (root) {
            switch (((int) acc & 7) * 1000) {
                case 0: acc += root.j;
                case 1000: acc += root.j;
                case 2000: acc += (0x8000000000000000L); break;
                case 3000: acc += total; break;
                case 4000: acc += total;
                default: {
                    acc += ((Op) new Cube()).apply((((double) (short) acc / 8) + ((double) (short) acc / 8)), (root.next.d + root.d));
                }
            }
        }
        for (long v4 = (((long) acc) - (41L)) & 15; v4 != 0; v4 >>= 1) {
            Host.yield(acc + (-5000000000L));
            acc = acc * 31 + v4;
        }
        acc = acc * 31 + v1;
        acc = acc * 31 + v2;
        acc = acc * 31 + v3[1].j;
        return new Node(acc);
    }
    static byte m4_(int depth, boolean v1, int[] v2, Node v3, long[] v4, Node v5, char v6, boolean v7, short v8) {
        long acc = 52;
        try {
            acc += ((Op) shape_(depth)).apply(((double) ((char) depth)), v5.d);
            for (int v9 = v2[((int) acc) & 3] & 3; v9 >= 0; v9--) {
                switch (((int) acc & 7) * 1000) {
                    case 0: acc += v4[((int) acc) & 5];
                    case 1000: acc += v4[v9 & 3]; break;
                    case 2000: acc += total; break;
                    case 3000: acc += v3.j;
                    case 4000: acc += v4[depth & 3]; break;
                    default: {
                        if (((acc >> 2) + v2[((int) acc) & 3] & 3) == 2) continue;
                    }
                }
                acc = acc * 31 + v9;
            }
            if (((acc >> 0) + v2[((int) acc) & 3] & 3) == 0) throw new Failure(v5);
        }
        catch (Fatal v10) {
            Node v11 = v10.payload;
            for (long v12 = v3.j & 15; v12 != 0; v12 >>= 1) {
                double v13 = root.d;
                acc = acc * 31 + v12;
                acc = acc * 31 + (long) (v13 * 8);
            }
            acc = acc * 31 + v11.next.i;
        }
        catch (Failure v14) {
            Node v15 = v14.payload;
            /* confined */ {
                Node v16 = new Node(acc);
                Node v17 = new Node(((long) acc));
                v16.next = v17; v17.next = v16;
                v16.other = root;
                v17.f = v17.f;
                long[] v18 = (new long[] {((long) acc), ((long) acc), ((long) acc), ((long) acc)});
                acc += ((Op) new Cube()).apply(Math.sqrt(Math.abs(v15.d)), ((-1e19) * (1e300)));
                synchronized (root) {
                    if (((acc >> 0) + depth & 3) == 1) return ((byte) acc);
                    if (((acc >> 3) + depth & 3) == 2) GraalDirectives.deoptimizeAndInvalidate();
                }
                acc = acc * 31 + v16.next.i;
                acc = acc * 31 + v17.i;
                acc = acc * 31 + v18[1];
            }
            acc = acc * 31 + v15.next.j;
        }
        if (depth == 0) Host.yield(acc);
        else acc += m4_(depth - 1, v7, v2, v3, v4, v3, ((char) depth), (((double) (short) acc / 8) > ((double) (short) acc / 8)), ((short) depth));
        v2[((int) acc) & 3] = depth;
        Host.yield(acc + (total % (v4[depth & 3] & 0xFFFF | 1)));
        acc = acc * 31 + depth;
        acc = acc * 31 + (v1 ? 1 : 2);
        acc = acc * 31 + v2[2];
        acc = acc * 31 + v3.next.i;
        acc = acc * 31 + v4[0];
        acc = acc * 31 + v5.j;
        acc = acc * 31 + v6;
        acc = acc * 31 + (v7 ? 1 : 2);
        acc = acc * 31 + v8;
        return ((byte) acc);
    }
    static float m5_(int depth, short v1) {
        long acc = 24;
        synchronized (root.next) {
            if (((acc >> 0) + (17) & 3) == 0) GraalDirectives.deoptimizeAndInvalidate();
            Host.yield(acc + ((long) acc));
        }
        Host.yield(acc + (total * (41L)));
        if (depth == 0) Host.yield(acc);
        else acc += (long) (m5_(depth - 1, ((short) (3))) * 8);
        if ((((0x80000000) >> (-130)) >= ((Op) shape_(depth)).apply((0.25), root.d))) {
            Host.yield(acc + (((long) acc) * (1L)));
            if (((acc >> 0) + ((int) acc) & 3) == 0) GraalDirectives.deoptimizeAndInvalidate();
        }
        else {
            synchronized (root) {
                acc += m3(((char) (((int) acc) ^ (17))), ((byte) ((int) acc)), (new Node[] {new Node(acc), new Node(acc), new Node(acc), new Node(acc)})).next.j;
                switch (((int) acc & 7) * 1000) {
                    case 0: acc += ((long) acc);
                    case 1000: acc += total; break;
                    case 2000: acc += ((long) acc); break;
                    case 3000: acc += (0x100000001L);
                    case 4000: acc += (41L); break;
                    default: {
                        Host.yield(acc + (root.j - ((long) acc)));
                        if (((acc >> 3) + depth & 3) == 3) return ((float) (short) acc / 8);
                    }
                }
            }
        }
        /* confined */ {
            Node v2 = new Node(acc);
            Node v3 = new Node(((long) acc));
            v2.next = v3; v3.next = v2;
            v2.other = root;
            v3.i = (v3.i >> depth);
            byte[] v4 = (new byte[] {((byte) acc), ((byte) acc), ((byte) acc), ((byte) acc)});
            synchronized (v2) {
                Host.yield(acc + v3.report_(((long) acc)));
                if (((acc >> 3) + (17) & 3) == 1) return ((float) (short) acc / 8);
            }
            acc = acc * 31 + v2.next.j;
            acc = acc * 31 + v3.next.j;
            acc = acc * 31 + v4[1];
        }
        acc = acc * 31 + depth;
        acc = acc * 31 + v1;
        return ((float) (short) acc / 8);
    }
    static Node m6_(int depth, Node v1, double v2) {
        long acc = 46;
        switch (((int) acc & 7) * 1) {
            case 0: acc += ((long) acc);
            case 1: acc += v1.j;
            case 2: acc += ((long) acc); break;
            case 3: acc += total; break;
            case 4: acc += total;
            default: {
                v2 = v2;
                if (((acc >> 3) + depth & 3) == 3) throw new Fatal(v1);
            }
        }
        try {
            acc += m4_(3, (root.other == v1), (new int[] {((int) acc), depth, ((int) acc), depth}), v1, (new long[] {((long) acc), ((long) acc), ((long) acc), ((long) acc)}), v1, ((char) (0)), (v1.f >= (-0.0f)), ((short) depth));
            if (((acc >> 1) + depth & 3) == 3) return new Node(acc);
            if (((acc >> 0) + depth & 3) == 1) throw new Fatal(v1);
        }
        catch (Fatal v3) {
            Node v4 = v3.payload;
            Host.emit(acc + v1.next.add(v1.j));
            acc = acc * 31 + v4.next.c;
        }
        catch (Failure v5) {
            Node v6 = v5.payload;
            acc = acc * 31 + v6.j;
        }
        if (depth == 0) Host.yield(acc);
        else acc += m6_(depth - 1, v1, v2).j;
        if (((acc >> 2) + depth & 3) == 3) throw new Fatal(v1);
        if (((acc >> 0) + (-1) & 3) == 0) GraalDirectives.deoptimizeAndInvalidate();
        acc = acc * 31 + depth;
        acc = acc * 31 + (v1.z ? 1 : 2);
        acc = acc * 31 + (long) (v2 * 8);
        return Support.node_(acc);
    }
    @Cases({"44 8401201268626 346.875", "11 1490251316335249 99", "74 24327979297 374.5"})
    static long run(int v1, long v2, double v3) {
        long acc = 42;
        total = 0;
        root = Support.node_(v2);
        Node v4 = new Node(((-5000000000L) ^ (1L)));
        try { acc = acc * 31 + m0_(((byte) (((int) acc) | ((int) acc)))); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + ((Shape) new Disc()).area((new long[] {((long) acc), v2, ((long) acc), ((long) acc)})); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + ((Op) shape_(v1)).apply(((double) (short) acc / 8), ((double) ((double) (short) acc / 8))); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + m3(((char) (v1 & ((int) acc))), ((byte) (v1 + v1)), (new Node[] {v4, v4, new Node(acc), Support.node_(acc)})).s; }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + m4_(3, (((Square) ((Shape) shape_(v1))).state < (0x7fffffff)), (new int[] {v1, ((int) acc), v1, ((int) acc)}), v4.next, (new long[] {((long) acc), ((long) acc), ((long) acc), v2}), v4, ((char) v1), ((-0.0) != (1e300)), ((short) v4.i)); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + (long) (m5_(3, ((short) (3))) * 8); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + m6_(0, v4, Math.sqrt(Math.abs(v4.next.d))).next.i; }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        Host.emit(acc);
        switch (((int) acc & 7) * 1000) {
            case 0: acc += v2; break;
            case 1000: acc += v2;
            case 2000: acc += v2;
            case 3000: acc += ((long) acc);
            case 4000: acc += v4.j; break;
            default: {
                Host.yield(acc + (total >> total));
                try {
                    Host.emit(acc + v2);
                    v4.next.f = (((float) (short) acc / 8) + ((float) (1e300)));
                    if (((acc >> 1) + ((int) acc) & 3) == 1) throw new Fatal(new Node(v2));
                }
                catch (RuntimeException v5) {
                    acc += Support.kind_(v5);
                    if (((acc >> 0) + v4.i & 3) == 2) throw v5;
                }
                finally {
                    Host.yield(acc + v4.next.report_((1L)));
                }
            }
        }
        synchronized (v4) {
            switch (((int) acc & 7) * 1) {
                case 0: acc += v2; break;
                case 1: acc += v2;
                case 2: acc += v2; break;
                case 3: acc += v2; break;
                case 4: acc += v2; break;
                default: {
                    v4.i = v1;
                    Host.emit(acc + ((1L) * v2));
                }
            }
        }
        acc += total + root.j;
        acc = acc * 31 + v1;
        acc = acc * 31 + v2;
        acc = acc * 31 + (long) (v3 * 8);
        acc = acc * 31 + v4.next.j;
        return ((long) acc);
    }
}
