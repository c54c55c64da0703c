//! Wrapped programs on a terminal, under an interactive shell.

use std::fs::File;
use std::io::{Read, Write};
use std::process::Child;
use std::sync::{Arc, Mutex};

use rustix::termios::{self, LocalModes, Winsize};

use super::outputs::{PROGRAMS, stage};
use crate::support::{Desktop, Scratch, until, wait_for};

const PROMPT: &str = "<ready>";

/// bash on a terminal of its own.
struct Terminal {
    master: File,
    shell: Child,
    /// What the terminal has been sent, and no call has yet taken.
    screen: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    fn open(scratch: &Scratch, display: &str) -> Self {
        let (master, shells_end) = luahud::feed::pseudo_terminal().unwrap();
        let mut command =
            scratch.shell("stty sane rows 24 cols 80; exec setsid -c bash --norc --noediting +o history -i");
        // bash drops a PS1 that it inherits from a shell which is not interactive.
        command.env("PROMPT_COMMAND", format!("PS1='{PROMPT}'")).env("TERM", "xterm").env("DISPLAY", display);
        command.env("GIT_PAGER", "cat").env("HOME", scratch.path("")).env_remove("LESS");
        command.stdin(shells_end.try_clone().unwrap()).stdout(shells_end.try_clone().unwrap()).stderr(shells_end);
        let mut terminal = Self { master, shell: command.spawn().unwrap(), screen: Arc::default() };
        let mut reader = terminal.master.try_clone().unwrap();
        let screen = terminal.screen.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = reader.read(&mut buffer) {
                screen.lock().unwrap().extend(&buffer[..length]);
            }
        });
        terminal.take_until(PROMPT);
        terminal
    }

    fn type_keys(&mut self, keys: &str) {
        self.master.write_all(keys.as_bytes()).unwrap();
    }

    /// Waits for `mark`, and returns what came before it.
    #[track_caller]
    fn take_until(&mut self, mark: &str) -> String {
        wait_for(mark, || {
            let mut screen = self.screen.lock().unwrap();
            let start = screen.windows(mark.len()).position(|window| window == mark.as_bytes())?;
            let taken: Vec<u8> = screen.drain(..start + mark.len()).collect();
            Some(String::from_utf8_lossy(&taken[..start]).into_owned())
        })
    }

    /// Types a line, and skips its echo.
    #[track_caller]
    fn enter(&mut self, line: &str) {
        self.type_keys(&format!("{line}\n"));
        self.take_until(&format!("{line}\r\n"));
    }

    /// Runs a line, and returns all up to the next prompt.
    #[track_caller]
    fn run(&mut self, line: &str) -> String {
        self.enter(line);
        self.take_until(PROMPT)
    }

    fn wait_until_it_takes_single_keys(&self) {
        until("the mode", || !termios::tcgetattr(&self.master).unwrap().local_modes.contains(LocalModes::ICANON));
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the terminal shows: {:?}", String::from_utf8_lossy(&self.screen.lock().unwrap()));
        }
        // The shell passes a hang-up on to its jobs.
        let _ =
            rustix::process::kill_process(rustix::process::Pid::from_child(&self.shell), rustix::process::Signal::HUP);
        let _ = self.shell.wait();
    }
}

#[test]
fn a_terminal_gets_the_same_bytes_before_the_prompt() {
    let desktop = Desktop::bare(320, 200);
    let scratch = stage();
    scratch.write("hud.lua", "function draw() end");
    let mut terminal = Terminal::open(&scratch, &desktop.display);
    for program in PROGRAMS.into_iter().chain(["seq 30000", "stty -a -F /dev/stdout"]) {
        let alone = terminal.run(&format!("{program}; echo $?"));
        assert_eq!(terminal.run(&format!("luahud hud.lua -- {program}; echo $?")), alone, "{program}");
    }
}

#[test]
fn our_messages_go_to_the_terminal_and_not_into_the_programs_file() {
    let desktop = Desktop::bare(320, 200);
    desktop.scratch.write("hud.lua", "print('printed') error('broken')");
    let mut terminal = Terminal::open(&desktop.scratch, &desktop.display);
    terminal.enter("luahud hud.lua -- sh -c 'read go; echo own >&2' > log 2>&1");
    terminal.take_until("printed");
    terminal.take_until("broken");
    terminal.run("go");
    assert_eq!(terminal.run("cat log"), "own\r\n");
}

#[test]
fn ctrl_c_ends_a_loop_around_the_program() {
    let scratch = Scratch::default();
    scratch.write("loop", "for i in 1 2 3; do luahud -- sh -c 'echo round; exec sleep 1000'; done");
    let mut terminal = Terminal::open(&scratch, "");
    terminal.enter("bash loop");
    terminal.take_until("round");
    terminal.type_keys("\x03");
    assert!(!terminal.take_until(PROMPT).contains("round"));
    assert_eq!(terminal.run("echo $?"), "130\r\n");
}

#[test]
fn a_program_that_is_suspended_or_suspends_itself_gives_the_prompt_back() {
    let scratch = Scratch::default();
    scratch.write("program", "echo first; kill -TSTP $$; echo second; read line; echo got $line; exit 4");
    let mut terminal = Terminal::open(&scratch, "");
    let shown = terminal.run("luahud -- sh program");
    assert!(shown.split_once("first").unwrap().1.contains("Stopped"), "{shown}");
    terminal.enter("fg");
    terminal.take_until("second");
    terminal.type_keys("\x1a");
    assert!(terminal.take_until(PROMPT).contains("Stopped"));
    terminal.enter("fg; echo status $?");
    terminal.type_keys("this\n");
    let shown = terminal.take_until(PROMPT);
    assert!(shown.contains("got this") && shown.ends_with("status 4\r\n"), "{shown}");
}

#[test]
fn a_program_that_makes_its_own_process_group_keeps_the_terminal() {
    let scratch = Scratch::default();
    scratch.write("program", "echo started; while read line; do echo got $line; done");
    let mut terminal = Terminal::open(&scratch, "");
    for start in ["timeout 1000", "python3 -c 'import os, sys; os.setpgid(0, 0); os.execvp(\"sh\", sys.argv[1:])'"] {
        terminal.enter(&format!("luahud -- {start} sh program"));
        terminal.take_until("started");
        terminal.type_keys("one\n");
        terminal.take_until("got one");
        terminal.type_keys("\x1a");
        assert!(terminal.take_until(PROMPT).contains("Stopped"));
        terminal.enter("fg");
        terminal.type_keys("two\n");
        terminal.take_until("got two");
        terminal.type_keys("\x03");
        terminal.take_until(PROMPT);
        assert_eq!(terminal.run("echo $?"), "130\r\n");
    }
}

#[test]
fn tostop_stops_a_job_that_writes_from_the_background_and_never_the_overlay() {
    let desktop = Desktop::bare(320, 200);
    desktop.scratch.write("hud.lua", "print('printed') function draw() end");
    desktop.scratch.write("program", "echo written");
    let mut terminal = Terminal::open(&desktop.scratch, &desktop.display);
    terminal.run("stty tostop");
    terminal.enter("luahud hud.lua -- head -1");
    terminal.take_until("printed");
    desktop.scratch.let_frames_pass(3);
    terminal.run("line");

    let shown = terminal.run("luahud -- sh program & until jobs -l | grep 'tty output'; do sleep 0.02; done");
    assert!(!shown.contains("written"), "{shown}");
    assert!(terminal.run("fg").contains("written"));
}

#[test]
fn pagers_and_full_screen_programs_get_their_keys() {
    let scratch = Scratch::default();
    scratch.write("text", (1..=200).map(|number| format!("line {number}.\n")).collect::<String>());
    scratch.write("screen.py", "import curses\ndef main(s): s.addstr('line 1.'); s.getch(); s.addstr(' line 30.'); s.getch()\ncurses.wrapper(main)");
    scratch.write(
        "from-output",
        "stty -icanon <&2; echo line 1.; head -c1 <&2; echo line 30.; head -c1 <&2; stty icanon <&2",
    );
    let mut terminal = Terminal::open(&scratch, "");
    let modes = terminal.run("stty -g");
    for (program, next_page, quit) in [
        ("less text", " ", "q"),
        ("sh -c 'cat text | less'", " ", "q"),
        ("more text", " ", "q"),
        ("vim -u NONE text", "\x06", ":q\r"),
        ("sh -c 'cat text | vim -u NONE -'", "\x06", ":q!\r"),
        ("python3 screen.py", " ", "q"),
        ("sh from-output", " ", "q"),
    ] {
        terminal.enter(&format!("luahud -- {program}; echo status $?"));
        terminal.take_until("line 1.");
        terminal.wait_until_it_takes_single_keys();
        terminal.type_keys(next_page);
        terminal.take_until("30.");
        terminal.type_keys(quit);
        assert!(terminal.take_until(PROMPT).ends_with("status 0\r\n"), "{program}");
        assert_eq!(terminal.run("stty -g"), modes, "{program}");
    }
}

#[test]
fn keys_that_the_program_does_not_read_stay_for_the_shell() {
    let scratch = Scratch::default();
    let mut terminal = Terminal::open(&scratch, "");
    terminal.enter("luahud -- sh -c 'until [ -e go ]; do echo waiting; sleep 0.01; done'");
    terminal.type_keys("echo $((6 * 7))th\n");
    for _ in 0..10 {
        terminal.take_until("waiting");
    }
    scratch.write("go", "");
    terminal.take_until("42th");
}

#[test]
fn a_new_size_reaches_the_programs_output() {
    let scratch = Scratch::default();
    scratch.write("program", "trap 'stty size <&1' WINCH; echo started; while :; do sleep 0.01; done");
    let mut terminal = Terminal::open(&scratch, "");
    terminal.enter("luahud -- sh program");
    terminal.take_until("started");
    termios::tcsetwinsize(&terminal.master, Winsize { ws_row: 33, ws_col: 111, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    terminal.take_until("33 111");
}
