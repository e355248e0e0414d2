package dev.coppice.worker.egress;

import io.netty.util.NetUtil;
import java.util.List;

/** One {@code --allow} entry: {@code HOST}, {@code *.DOMAIN}, {@code *.DOMAIN:PORT} or {@code HOST:PORT}. */
public final class AllowedHostRule {
    private final HostAndPort target;
    private final boolean wildcard;

    private AllowedHostRule(HostAndPort target, boolean wildcard) {
        this.target = target;
        this.wildcard = wildcard;
    }

    /** Reads an entry, or throws an {@link IllegalArgumentException} whose message gives the cause and the fix. */
    public static AllowedHostRule parse(String entry) {
        boolean wildcard = entry.startsWith("*.");
        return HostAndPort.parse(wildcard ? entry.substring(2) : entry, HostAndPort.NO_PORT)
                .filter(target ->
                        !wildcard || HostAndPort.address(target.host()).isEmpty())
                .map(target -> new AllowedHostRule(target, wildcard))
                .orElseThrow(() -> new IllegalArgumentException(
                        "Cannot allow '" + RemoteTextSanitizer.line(entry) + "': " + fault(entry)));
    }

    /** The ports that these entries admit on this machine's loopback, each once, in rising order. */
    public static List<Integer> loopbackPorts(List<String> entries) {
        return entries.stream()
                .map(AllowedHostRule::parse)
                .filter(rule -> rule.namesOneService() && rule.target.isLocalhost())
                .map(rule -> rule.target.port())
                .distinct()
                .sorted()
                .toList();
    }

    private static String fault(String entry) {
        if (entry.contains("/") || entry.contains("@")) {
            return "an entry is not a URL or a range. Give only the host, as in example.com or example.com:8443.";
        }
        if (entry.contains("*") && !entry.matches("\\*\\.[^*]*:[^*]*")) {
            return "a wildcard stands only before a domain, as in *.example.com. For all hosts, set the network to public.";
        }
        if (NetUtil.isValidIpV6Address(entry) && !entry.startsWith("[")) {
            return "an IPv6 address needs brackets, as in [::1]:5432.";
        }
        if (entry.matches("[^:]+:.*")) {
            return "write HOST:PORT with a port from 1 to 65535, as in localhost:5432.";
        }
        return "it is not a host name or address. Write HOST, *.DOMAIN or HOST:PORT, one for each entry.";
    }

    /** Such a rule holds wherever the service is. All others hold at public addresses only. */
    boolean namesOneService() {
        return !wildcard && target.port() != HostAndPort.NO_PORT;
    }

    boolean matches(HostAndPort wanted) {
        if (target.port() == HostAndPort.NO_PORT ? !wanted.onWebPort() : target.port() != wanted.port()) {
            return false;
        }
        if (wildcard) {
            return wanted.host().endsWith("." + target.host());
        }
        return wanted.host().equals(target.host()) || (wanted.isLocalhost() && target.isLocalhost());
    }

    @Override
    public String toString() {
        return (wildcard ? "*." : "")
                + (target.port() == HostAndPort.NO_PORT ? target.bracketedHost() : target.authority());
    }
}
