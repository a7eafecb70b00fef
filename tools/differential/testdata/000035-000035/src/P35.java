package programs;

import org.graalvm.compiler.api.directives.GraalDirectives;
import programs.Support.*;

public final class P35 {
    static long total;
    static Node root;
    static int m0_(int depth, int v1, short v2, byte v3, int v4, boolean v5, Node v6, long v7, char v8, int v9) {
        long acc = 83;
        /* confined */ {
            Node v10 = new Node(acc);
            Node v11 = new Node(v7);
            v10.next = v11; v11.next = v10;
            v10.other = root;
            v11.s = ((short) (v6.i >>> v9));
            float[] v12 = (new float[] {((float) (short) acc / 8), ((float) (short) acc / 8), ((float) (short) acc / 8), ((float) (short) acc / 8)});
            synchronized (v10) {
                Host.yield(acc + ((v7 < ((long) acc)) ? (0x8000000000000000L) : -(0x8000000000000000L)));
                synchronized (v11) {
                    if (((acc >> 0) + root.i & 3) == 3) GraalDirectives.deoptimizeAndInvalidate();
                    v5 = (v6.other == v10);
                }
            }
            if (((acc >> 0) + (3) & 3) == 3) root = v11;
            acc = acc * 31 + v10.next.j;
            acc = acc * 31 + v11.next.i;
            acc = acc * 31 + (long) (v12[2] * 8);
        }
        if (depth == 0) Host.yield(acc);
        else acc += m0_(depth - 1, (0x80000000), ((short) v1), ((byte) (17)), root.i, (v6.f > v6.f), v6, v7, ((char) v9), depth);
        switch (((int) acc & 7) * 1) {
            case 0: acc += ((long) acc); break;
            case 1: acc += v7; break;
            case 2: acc += v7;
            case 3: acc += v6.next.j; break;
            case 4: acc += v7;
            default: {
                synchronized (v6) {
                    if (((acc >> 2) + ((int) acc) & 3) == 1) GraalDirectives.deoptimizeAndInvalidate();
                }
                Node v13 = v6;
                acc = acc * 31 + (long) (v13.next.f * 8);
            }
        }
        v1 = (((17) % (depth & 0xFFFF | 1)) & ((v6.next.other == v6) ? v4 : -(-1)));
        acc = acc * 31 + depth;
        acc = acc * 31 + v1;
        acc = acc * 31 + v2;
        acc = acc * 31 + v3;
        acc = acc * 31 + v4;
        acc = acc * 31 + (v5 ? 1 : 2);
        acc = acc * 31 + v6.i;
        acc = acc * 31 + v7;
        acc = acc * 31 + v8;
        acc = acc * 31 + v9;
        return ((int) acc);
    }
    interface Op { Node apply(byte v1, int v2, Node v3, Node v4, char v5, long v6, short v7, byte v8); }
    abstract static class Shape implements Op { int state; abstract byte area(short v1, char[] v2); }
    static class Square extends Shape {
        public synchronized byte area(short v1, char[] v2) {
            long acc = 49;
            acc += state++;
            try {
                acc += m0_(3, (0), ((short) ((int) acc)), ((byte) root.next.i), root.i, (((long) acc) > ((long) acc)), new Node(((long) acc)), root.j, ((char) root.next.i), root.next.i);
                int v3 = (root.z ? ((int) root.d) : -root.i);
                if (((acc >> 0) + v3 & 3) == 0) throw new Failure(Support.node_(((long) acc)));
                acc = acc * 31 + v3;
            }
            catch (RuntimeException v4) {
                acc += Support.kind_(v4);
            }
            acc = acc * 31 + v1;
            acc = acc * 31 + v2[2];
            return ((byte) acc);
        }
        public Node apply(byte v1, int v2, Node v3, Node v4, char v5, long v6, short v7, byte v8) {
            long acc = 89;
            acc += state++;
            try {
                Host.yield(acc + (v6 / (v6 | 1)));
                for (int v9 = ((int) ((byte) v3.next.i)) & 3; v9 >= 0; v9--) {
                    Host.yield(acc + ((v2 <= v3.next.i) ? v6 : -v6));
                    acc = acc * 31 + v9;
                }
            }
            catch (Fatal v10) {
                Node v11 = v10.payload;
                acc = acc * 31 + v11.next.i;
            }
            acc = acc * 31 + v1;
            acc = acc * 31 + v2;
            acc = acc * 31 + v3.j;
            acc = acc * 31 + v4.next.j;
            acc = acc * 31 + v5;
            acc = acc * 31 + v6;
            acc = acc * 31 + v7;
            acc = acc * 31 + v8;
            return Support.node_(acc);
        }
    }
    static final class Disc extends Shape {
        public byte area(short v1, char[] v2) {
            long acc = 15;
            acc += state++;
            root.f = (root.next.f - root.f);
            acc = acc * 31 + v1;
            acc = acc * 31 + v2[1];
            return ((byte) acc);
        }
        public Node apply(byte v1, int v2, Node v3, Node v4, char v5, long v6, short v7, byte v8) {
            long acc = 59;
            acc += state++;
            synchronized (root) {
                v4.b = ((byte) m0_(3, ((int) acc), ((short) v2), ((byte) v2), v2, (v2 != v2), v4, root.j, ((char) v2), v2));
                double v9 = ((double) ((char) (v2 | v2)));
                acc = acc * 31 + (long) (v9 * 8);
            }
            acc = acc * 31 + v1;
            acc = acc * 31 + v2;
            acc = acc * 31 + v3.next.i;
            acc = acc * 31 + v4.next.j;
            acc = acc * 31 + v5;
            acc = acc * 31 + v6;
            acc = acc * 31 + v7;
            acc = acc * 31 + v8;
            return new Node(acc);
        }
    }
    static final class Cube extends Square {
        public byte area(short v1, char[] v2) {
            long acc = 20;
            acc += state++;
            try {
                acc += m0_(3, ((int) acc), ((short) root.i), ((byte) root.next.i), (0x7fffffff), (root.next.next == root), new Node(((long) acc)), total, ((char) ((int) acc)), root.next.i);
                try {
                    acc += m0_(1, root.next.i, ((short) root.i), ((byte) root.i), (3), (root.next.f != root.next.f), Support.node_(((long) acc)), ((long) acc), ((char) root.next.i), root.i);
                    try {
                        acc += m0_(3, ((int) acc), ((short) root.next.i), ((byte) (0)), ((int) acc), (((long) acc) != total), root.next.next, root.j, ((char) ((int) acc)), ((int) acc));
                        root.d = (((double) ((char) (0x7fffffff))) + root.d);
                    }
                    catch (Failure v3) {
                        Node v4 = v3.payload;
                        if (((acc >> 1) + root.i & 3) == 2) return ((byte) acc);
                        if (((acc >> 0) + ((int) acc) & 3) == 0) throw v3;
                        acc = acc * 31 + v4.next.j;
                    }
                }
                finally {
                    root.next = root.next;
                }
            }
            catch (Fatal v5) {
                Node v6 = v5.payload;
                if ((((Shape) new Square()) instanceof Cube)) {
                    try {
                        acc += m0_(8, ((int) acc), ((short) ((int) acc)), ((byte) ((int) acc)), ((int) acc), (v6.f != v6.f), v6, v6.j, ((char) ((int) acc)), v6.i);
                        if (((acc >> 0) + v6.i & 3) == 0) GraalDirectives.deoptimizeAndInvalidate();
                        if (((acc >> 3) + ((int) acc) & 3) == 3) throw new Fatal(v6);
                    }
                    catch (Fatal v7) {
                        Node v8 = v7.payload;
                        acc = acc * 31 + v8.j;
                    }
                    catch (Failure v9) {
                        Node v10 = v9.payload;
                        if (((acc >> 0) + ((int) acc) & 3) == 2) GraalDirectives.deoptimizeAndInvalidate();
                        if (((acc >> 1) + ((int) acc) & 3) == 1) throw v9;
                        acc = acc * 31 + v10.j;
                    }
                    finally {
                        total = ((long) ((((Square) ((Shape) shape_(((int) acc)))).state > ((int) acc)) ? (70000) : -(0x80000000)));
                    }
                }
                if (((acc >> 0) + ((int) acc) & 3) == 0) throw v5;
                acc = acc * 31 + (long) (v6.next.f * 8);
            }
            acc = acc * 31 + v1;
            acc = acc * 31 + v2[3];
            return ((byte) acc);
        }
    }
    static Shape shape_(int i) { return (i & 3) == 0 ? new Cube() : (i & 1) == 0 ? new Disc() : new Square(); }
    static Node m3_(char v1, double v2) {
        long acc = 48;
        acc += ((Op) shape_(((int) acc))).apply(((byte) ((Square) ((Shape) new Cube())).state), root.next.i, Support.node_(((long) acc)), root.next, ((char) root.next.i), (41L), ((short) ((int) acc)), ((byte) ((int) acc))).j;
        root.next.b = ((byte) (0x80000000));
        Op v3 = ((Op) shape_(m0_(8, ((int) acc), ((short) ((int) acc)), ((byte) ((int) acc)), ((int) acc), (v2 <= v2), Support.node_(((long) acc)), ((long) acc), ((char) root.i), (0x80000000))));
        /* confined */ {
            Node v4 = new Node(acc);
            Node v5 = new Node(((long) acc));
            v4.next = v5; v5.next = v4;
            v4.other = root;
            v5.i = (v4.i - ((int) acc));
            byte[] v6 = (new byte[] {((byte) acc), ((byte) acc), ((byte) acc), ((byte) acc)});
            synchronized (v4) {
                acc += m0_(1, (17), ((short) ((int) acc)), ((byte) v5.i), ((int) acc), (v2 < v2), new Node(((long) acc)), (41L), ((char) v4.i), v5.i);
                try {
                    acc += v3.apply(((byte) ((int) acc)), ((Square) ((Shape) new Disc())).state, new Node(((long) acc)), new Node(((long) acc)), ((char) ((Square) ((Shape) shape_(((int) acc)))).state), ((long) acc), ((short) ((int) acc)), ((byte) ((int) acc))).next.j;
                    total = ((((long) acc) << (-5000000000L)) + ((-5000000000L) - root.j));
                }
                finally {
                    total = ((root.j / (((long) acc) & 0xFFFF | 1)) >>> (total >> total));
                }
            }
            acc = acc * 31 + v4.next.j;
            acc = acc * 31 + v5.next.j;
            acc = acc * 31 + v6[2];
        }
        acc = acc * 31 + v1;
        acc = acc * 31 + (long) (v2 * 8);
        acc = acc * 31 + (v3 instanceof Disc ? 1 : 2);
        return Support.node_(acc);
    }
    static int m4_(float v1, double v2) {
        long acc = 89;
        /* confined */ {
            Node v3 = new Node(acc);
            Node v4 = new Node(((long) acc));
            v3.next = v4; v4.next = v3;
            v3.other = root;
            v4.s = ((short) ((70000) >> v3.i));
            int[] v5 = (new int[] {((int) acc), ((int) acc), ((int) acc), ((int) acc)});
            acc += m3_(((char) (v4.next.i ^ ((Square) ((Shape) shape_(((int) acc)))).state)), (v2 / (-0.0))).next.j;
            v2 = ((v3.j != total) ? (v2 + ((double) (short) acc / 8)) : -(((double) (short) acc / 8) * v2));
            acc = acc * 31 + v3.next.j;
            acc = acc * 31 + v4.next.j;
            acc = acc * 31 + v5[2];
        }
        try {
            Host.yield(acc + (total ^ (-5000000000L)));
            /* confined */ {
                Node v6 = new Node(acc);
                Node v7 = new Node(((long) acc));
                v6.next = v7; v7.next = v6;
                v6.other = root;
                v7.next = new Node(((long) acc));
                char[] v8 = (new char[] {((char) acc), ((char) acc), ((char) acc), ((char) acc)});
                if (((acc >> 1) + v6.i & 3) == 3) GraalDirectives.deoptimizeAndInvalidate();
                if (((acc >> 3) + ((int) acc) & 3) == 3) throw new Failure(new Node(((long) acc)));
                acc = acc * 31 + v6.j;
                acc = acc * 31 + v7.i;
                acc = acc * 31 + v8[1];
            }
        }
        finally {
            Host.yield(acc + (root.next.j & total));
        }
        try {
            acc += ((Op) new Square()).apply(((byte) ((int) acc)), (70000), Support.node_(((long) acc)), new Node(((long) acc)), ((char) root.next.i), total, ((short) ((Square) ((Shape) shape_(((int) acc)))).state), ((byte) (-1))).j;
            if (((acc >> 0) + ((int) acc) & 3) == 0) throw new Failure(Support.node_(((long) acc)));
            if (((acc >> 2) + (-1) & 3) == 3) throw new Failure(new Node(((long) acc)));
        }
        catch (Failure v9) {
            Node v10 = v9.payload;
            acc = acc * 31 + v10.j;
        }
        if ((root.next == root)) {
            float[] v11 = (new float[] {v1, v1, v1, v1});
            switch (((int) acc & 7) * 1) {
                case 0: acc += root.j; break;
                case 1: acc += (0L); break;
                case 2: acc += root.j;
                case 3: acc += ((long) acc);
                case 4: acc += root.j;
                default: {
                    root.i = (((((float) (short) acc / 8) != (-0.0f)) ? root.i : -root.i) << ((int) ((long) acc)));
                }
            }
            acc = acc * 31 + (long) (v11[3] * 8);
        }
        else {
            synchronized (root.next) {
                acc += ((Op) shape_(((int) acc))).apply(((byte) root.i), root.i, root.next, Support.node_(((long) acc)), ((char) ((int) acc)), total, ((short) root.next.i), ((byte) ((int) acc))).next.next.j;
                if (((acc >> 0) + root.i & 3) == 0) GraalDirectives.deoptimizeAndInvalidate();
            }
        }
        acc = acc * 31 + (long) (v1 * 8);
        acc = acc * 31 + (long) (v2 * 8);
        return ((int) acc);
    }
    static long m5(Node v1) {
        long acc = 60;
        double v2 = ((((double) (short) acc / 8) / ((double) (short) acc / 8)) + ((7.5) - (1e300)));
        try {
            Host.yield(acc + v1.report_(v1.j));
            if (((acc >> 3) + (-1) & 3) == 1) GraalDirectives.deoptimizeAndInvalidate();
            if (((acc >> 0) + ((int) acc) & 3) == 3) throw new Fatal(v1);
        }
        catch (Failure v3) {
            Node v4 = v3.payload;
            root.j = (((long) ((Square) ((Shape) shape_(((int) acc)))).state) ^ (total - root.j));
            if (((acc >> 3) + root.i & 3) == 1) throw v3;
            acc = acc * 31 + v4.j;
        }
        catch (RuntimeException v5) {
            acc += Support.kind_(v5);
            switch (((int) acc & 7) * 1000) {
                case 0: acc += (0L); break;
                case 1000: acc += root.j; break;
                case 2000: acc += v1.j;
                case 3000: acc += total;
                case 4000: acc += total; break;
                default: {
                    /* confined */ {
                        Node v6 = new Node(acc);
                        Node v7 = new Node(((long) acc));
                        v6.next = v7; v7.next = v6;
                        v6.other = root;
                        v7.d = ((1e300) - (7.5));
                        int[] v8 = (new int[] {((int) acc), ((int) acc), ((int) acc), ((int) acc)});
                        Host.yield(acc + v7.j);
                        Host.yield(acc + v7.j);
                        acc = acc * 31 + v6.i;
                        acc = acc * 31 + (long) (v7.next.next.d * 8);
                        acc = acc * 31 + v8[0];
                    }
                    acc += ((Shape) shape_(((int) acc))).area(((short) (0x80000000)), (new char[] {((char) acc), ((char) acc), ((char) acc), ((char) acc)}));
                }
            }
            if (((acc >> 3) + v1.i & 3) == 3) throw v5;
        }
        finally {
            v1.d = ((root.d + v1.d) / (((double) (short) acc / 8) - (-1e19)));
        }
        acc = acc * 31 + v1.next.j;
        acc = acc * 31 + (long) (v2 * 8);
        return ((long) acc);
    }
    @Cases({"12 246577441095 -105.375", "74 175 326.75", "35 28568 260.625"})
    static long run(int v1, long v2, double v3) {
        long acc = 55;
        total = 0;
        root = Support.node_(v2);
        boolean v4 = (root.next.report_(v2) > (v2 << total));
        try { acc = acc * 31 + m0_(8, ((int) acc), ((short) v1), ((byte) ((int) acc)), v1, (root.f >= root.f), root.next, v2, ((char) v1), root.i); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + ((Shape) shape_(v1)).area(((short) (v1 >> v1)), (new char[] {((char) acc), ((char) acc), ((char) acc), ((char) acc)})); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + ((Op) new Square()).apply(((byte) root.i), v1, new Node(((long) acc)), new Node(v2), ((char) (3)), v2, ((short) v1), ((byte) v1)).i; }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + m3_(((char) (v1 << v1)), ((double) ((short) ((int) acc)))).next.j; }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + m4_(((float) (0x100000001L)), ((((float) (short) acc / 8) < (0.5f)) ? ((double) (short) acc / 8) : -v3)); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        try { acc = acc * 31 + m5(Support.node_(((long) acc))); }
        catch (RuntimeException e) { Host.emit(Support.kind_(e)); }
        Host.emit(acc);
        if (((acc >> 3) + (1) & 3) == 1) return ((long) acc);
        switch (((int) acc & 7) * 1000) {
            case 0: acc += v2; break;
            case 1000: acc += (-1L); break;
            case 2000: acc += v2; break;
            case 3000: acc += v2;
            case 4000: acc += v2; break;
            default: {
                switch (((int) acc & 7) * 1) {
                    case 0: acc += v2; break;
                    case 1: acc += ((long) acc); break;
                    case 2: acc += total; break;
                    case 3: acc += v2; break;
                    case 4: acc += ((long) acc);
                    default: {
                        Host.yield(acc + v2);
                        if (((acc >> 2) + v1 & 3) == 2) GraalDirectives.deoptimizeAndInvalidate();
                    }
                }
            }
        }
        acc += total + root.j;
        acc = acc * 31 + v1;
        acc = acc * 31 + v2;
        acc = acc * 31 + (long) (v3 * 8);
        acc = acc * 31 + (v4 ? 1 : 2);
        return ((long) acc);
    }
}
