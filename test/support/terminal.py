"""Runs a command in a pseudo-terminal, joined to this process's pipes. Closing the input hangs up."""
import fcntl, os, pty, select, struct, sys, termios

pid, terminal = pty.fork()
if pid == 0:
    fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 200, 0, 0))
    os.execvp(sys.argv[1], sys.argv[1:])

while True:
    source = select.select([0, terminal], [], [])[0][0]
    try:
        data = os.read(source, 65536)
    except OSError:
        break
    if not data:
        break
    os.write(terminal if source == 0 else 1, data)
    # A program may ask where the cursor is, and what the terminal can do.
    if source == terminal and b"\x1b[6n" in data:
        os.write(terminal, b"\x1b[1;1R")
    if source == terminal and b"\x1b[c" in data:
        os.write(terminal, b"\x1b[?1;2c")

if source == 0:
    os.close(terminal)
sys.exit(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
