import java.nio.*;
import java.util.*;
import jdk.vm.ci.code.InstalledCode;
import jdk.vm.ci.hotspot.HotSpotCompiledCode;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import org.graalvm.collections.EconomicMap;
import org.graalvm.compiler.core.common.spi.ForeignCallSignature;

/** Installs captured units in this JVM. The machine code is the same but for the addresses in it. */
final class Captured {
    private record Unit(ResolvedJavaMethod method, HotSpotCompiledCode code) { }

    private final Map<String, Unit> units = new HashMap<>();
    private final Map<String, InstalledCode> installed = new HashMap<>();

    Captured(String file) throws Exception {
        for (Json u : Json.lines(file)) {
            for (Json klass : u.objs("klasses")) Class.forName(klass.str("name")); // the code takes them to be initialized
            u.put("code", Vm.base64(withThisCardTable(u)));
            Rebuild b = new Rebuild(u);
            b.foreignAddress = site -> routine(u.objs("foreign").get(site.num("foreign")).str("name"));
            units.put(u.str("id"), new Unit(b.m(u.obj("expect"), "method"), b.code()));
        }
        units.keySet().forEach(this::install);
    }

    private static byte[] withThisCardTable(Json unit) {
        var code = ByteBuffer.wrap(Base64.getDecoder().decode(unit.str("code"))).order(ByteOrder.LITTLE_ENDIAN);
        long base = Graal.COMPILER.getGraalRuntime().getVMConfig().cardtableStartAddress;
        for (Number at : unit.<Number>list("cardTableBaseAt")) code.putLong(at.intValue(), base);
        return code.array();
    }

    private static long routine(String name) {
        var calls = Graal.PROVIDERS.getForeignCalls();
        for (var s : Vm.<EconomicMap<ForeignCallSignature, ?>>get(calls, "foreignCalls").getKeys())
            if (s.getName().equals(name)) return calls.lookupForeignCall(s).getAddress();
        throw new IllegalArgumentException("no routine " + name);
    }

    InstalledCode code(String id) { return installed.get(id); }

    void install(String id) {
        Unit u = units.get(id);
        installed.put(id, Graal.PROVIDERS.getCodeCache().installCode(u.method, u.code, null, null, true));
    }

    /** Fails if HotSpot has left any of the code for its interpreter or another compiler's. */
    void checkInUse() {
        installed.forEach((id, code) -> { if (!code.isValid()) throw new AssertionError(id + " is no longer in use"); });
    }
}
