package dev.coppice.worker.output;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ErrorLinePickerTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
        one;two | two
        Error: boom;    at run (/a/b.js:3:9);    at node:internal/main:28:49 {;  code: 'X';};;Node.js v20.1.0 | Error: boom
        npm error code E401;npm error Unable to authenticate;npm error To correct this, log in;npm error A complete log of this run can be found in: /a.log | npm error Unable to authenticate
        java.lang.IllegalStateException: no database;  at a.B.run(B.java:3);  at a.C.main(Native Method);  ... 4 more | java.lang.IllegalStateException: no database
        [ERROR] Failed to execute goal x;[ERROR] -> [Help 1];[ERROR] ;[ERROR] Re-run Maven using the -X switch;[ERROR] [Help 1] http://a.test | [ERROR] Failed to execute goal x
        a.c:1: error: no such type;make: *** [Makefile:2: test] Error 1 | a.c:1: error: no such type
        test result: FAILED. 1 failed;error: test failed, to rerun pass --lib | test result: FAILED. 1 failed
        FATAL:  could not create any TCP/IP sockets;LOG:  database system is shut down | FATAL:  could not create any TCP/IP sockets
        } | }
        """)
    void picksTheCauseOverFramesAndPointers(String output, String line) {
        assertThat(ErrorLinePicker.of(output.replace(';', '\n'))).isEqualTo(line);
    }
}
