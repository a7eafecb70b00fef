import java.util.*;

/** StreamPeer serialize|install: HotSpot's serializer or installer. A case is a file of units, each of them a part. */
final class StreamPeer implements Peer.Case {
    final boolean install;
    final List<Bench.Unit> units = new ArrayList<>();

    StreamPeer(boolean install, String file) throws Throwable {
        this.install = install;
        long nearStub = (Long) Vm.RT.getConfigStore().getFields().get("CompilerToVM::Data::SharedRuntime_ic_miss_stub").value;
        for (Json u : Json.lines(file)) {
            Rebuild b = new Rebuild(u);
            Json e = u.obj("expect");
            // The installer follows what it is given, so it gets no stand-ins. Stubs and OSR code could not be thrown away again.
            if (install && (!b.standIns.isEmpty() || !e.is("isNmethod") || e.num("entryBCI") >= 0 || "zgc".equals(u.get("config")))) continue;
            if (install) b.foreignAddress = site -> nearStub; // the code is never run
            units.add(new Bench.Unit(u.str("id"), 0, b.code(), install ? b.m(e, "method") : null, null));
        }
        if (install) dropRefused();
        else time(Math.max(100, 150_000 / units.size())); // until the serializer is compiled
    }

    /** Loading a class may break a unit's assumptions, so this comes after all loading, and repeats until it loads no more. */
    void dropRefused() throws Throwable {
        for (int before = -1; units.size() != before; ) {
            before = close().size();
            for (var i = units.iterator(); i.hasNext(); ) if (Bench.install(i.next()) < 0) i.remove();
        }
    }

    @Override public long[] time(int n) throws Throwable {
        long[] times = new long[units.size()];
        for (int pass = 0; pass < n; pass++) {
            for (int i = 0; i < times.length; i++) {
                long ns = install ? Bench.install(units.get(i)) : Bench.serialize(units.get(i));
                if (ns < 0) throw new AssertionError("HotSpot no longer accepts " + units.get(i).id());
                times[i] += ns;
            }
        }
        return times;
    }

    @Override public List<?> close() { return units.stream().map(Bench.Unit::id).toList(); }

    public static void main(String[] args) throws Throwable {
        // A file is opened again to be timed after its accepted units were asked for, and must have the same ones.
        Map<String, StreamPeer> opened = new HashMap<>();
        Peer.serve(words -> {
            if (!opened.containsKey(words[0])) opened.put(words[0], new StreamPeer(args[0].equals("install"), words[0]));
            return opened.get(words[0]);
        });
    }
}
