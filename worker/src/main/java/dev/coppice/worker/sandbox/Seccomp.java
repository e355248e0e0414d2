package dev.coppice.worker.sandbox;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;

/**
 * A small system call filter, as a classic BPF program. It takes away kernel surface that development does not need,
 * and leaves ptrace, namespaces, mounts and seccomp itself to debuggers, browsers and agents' own sandboxes.
 */
public final class Seccomp {
    private static final int EPERM = 1;
    private static final int ENOSYS = 38;

    private record Denied(String name, int x86, int arm, int error) {}

    private static final List<Denied> DENIED = List.of(
            // The kernel keyring has no namespace, and may hold the user's Kerberos tickets and disk keys.
            new Denied("add_key", 248, 217, EPERM),
            new Denied("request_key", 249, 218, EPERM),
            new Denied("keyctl", 250, 219, EPERM),
            // The kernel's log tells of the host's devices, addresses and processes.
            new Denied("syslog", 103, 116, EPERM),
            // Frequent routes to kernel exploits, which builds and tests do not use.
            new Denied("bpf", 321, 280, EPERM),
            new Denied("userfaultfd", 323, 282, EPERM),
            new Denied("perf_event_open", 298, 241, EPERM),
            // The same, and its operations pass by this filter. On ENOSYS, runtimes fall back to epoll.
            new Denied("io_uring_setup", 425, 425, ENOSYS),
            // Opens a file by handle, whatever is mounted.
            new Denied("open_by_handle_at", 304, 265, EPERM));

    // These ioctls type into a terminal, should a sandbox ever get hold of the user's (CVE-2017-5226, CVE-2023-28100).
    private static final List<Integer> DENIED_IOCTLS = List.of(0x5412, 0x541C);
    // AF_VSOCK reaches the hypervisor and other VMs past the network namespace.
    private static final List<Integer> DENIED_SOCKET_FAMILIES = List.of(40);

    private static final int LOAD = 0x20;
    private static final int IF_EQUAL = 0x15;
    private static final int IF_AT_LEAST = 0x35;
    private static final int RETURN = 0x06;
    private static final int ALLOW = 0x7FFF0000;
    private static final int ERRNO = 0x00050000;
    private static final int NUMBER_OFFSET = 0;
    private static final int ARCHITECTURE_OFFSET = 4;
    private static final int ARGUMENTS_OFFSET = 16;
    private static final int X32_CALLS = 0x40000000;

    private final ByteBuffer program = ByteBuffer.allocate(1024).order(ByteOrder.nativeOrder());

    private Seccomp() {}

    /** Whether there is a table of system calls for this value of {@code os.arch}. */
    public static boolean covers(String architecture) {
        return architecture.equals("amd64") || architecture.equals("aarch64");
    }

    /** Allows everything on an architecture that is not {@linkplain #covers covered}. */
    public static byte[] filter(String architecture) {
        Seccomp filter = new Seccomp();
        if (covers(architecture)) {
            filter.denyAll(architecture.equals("amd64"));
        }
        filter.add(RETURN, 0, 0, ALLOW);
        return Arrays.copyOf(filter.program.array(), filter.program.position());
    }

    private void denyAll(boolean x86) {
        // 32-bit calls have other numbers, and would pass by the table.
        add(LOAD, 0, 0, ARCHITECTURE_OFFSET);
        add(IF_EQUAL, 1, 0, x86 ? 0xC000003E : 0xC00000B7);
        add(RETURN, 0, 0, ERRNO | ENOSYS);
        add(LOAD, 0, 0, NUMBER_OFFSET);
        add(IF_AT_LEAST, 0, 1, X32_CALLS);
        add(RETURN, 0, 0, ERRNO | ENOSYS);
        for (Denied denied : DENIED) {
            denyValue(x86 ? denied.x86() : denied.arm(), denied.error());
        }
        denyArgument(x86 ? 16 : 29, 1, DENIED_IOCTLS);
        denyArgument(x86 ? 41 : 198, 0, DENIED_SOCKET_FAMILIES);
    }

    /** Compares the low half only, which is all that the kernel reads of these arguments. */
    private void denyArgument(int call, int index, List<Integer> values) {
        add(IF_EQUAL, 0, 2 * values.size() + 2, call);
        add(LOAD, 0, 0, ARGUMENTS_OFFSET + 8 * index);
        values.forEach(value -> denyValue(value, EPERM));
        add(RETURN, 0, 0, ALLOW);
    }

    private void denyValue(int value, int error) {
        add(IF_EQUAL, 0, 1, value);
        add(RETURN, 0, 0, ERRNO | error);
    }

    private void add(int operation, int skipIfTrue, int skipIfFalse, int value) {
        program.putShort((short) operation)
                .put((byte) skipIfTrue)
                .put((byte) skipIfFalse)
                .putInt(value);
    }
}
