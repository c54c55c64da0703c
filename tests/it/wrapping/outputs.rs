//! Real programs, with and without luahud, into files and pipes.

use crate::support::{Scratch, run};

/// Programs that act differently on a terminal, or that look at their output in another way.
pub const PROGRAMS: [&str; 9] = [
    "ls --color=auto d",
    "gzip -cn d/a",
    "tar c d",
    "git --git-dir=repository/.git log",
    "gcc -c bad.c",
    "grep --color=auto -r 7 d/b",
    "ps -o comm,pid -p 1",
    "python3 -c 'import sys; print(sys.stdout.isatty()); sys.exit(3)'",
    "sh -c 'echo a; echo b >&2; printf \"c\\r\\n\\r\"'",
];

/// A folder with what those programs need.
pub fn stage() -> Scratch {
    let scratch = Scratch::default();
    scratch.write("d/a", "text\n".repeat(3000));
    scratch.write("d/b", "17\n");
    scratch.write("bad.c", "int main() { return x; }\n");
    let commit = "git -C repository -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m first";
    run(&mut scratch.shell(&format!("git init -q repository && {commit}"))).succeeded();
    scratch
}

/// Runs a line of bash in which `$W` is first nothing and then `luahud --`, and returns the output that both gave.
#[track_caller]
fn same_with_and_without(scratch: &Scratch, line: &str) -> String {
    let [alone, wrapped] = ["", "luahud --"]
        .map(|wrapper| run(scratch.shell(r#"setsid -w timeout 40 bash -c "$0""#).arg(line).env("W", wrapper)));
    assert_eq!((wrapped.code, &wrapped.stdout, &wrapped.stderr), (alone.code, &alone.stdout, &alone.stderr), "{line}");
    alone.stdout
}

#[test]
fn files_and_pipes_get_the_same_bytes() {
    let scratch = stage();
    for program in PROGRAMS {
        let to_files = format!("$W {program} > out 2> log; echo $?; cksum out log");
        let to_pipes = format!("{{ $W {program} | cksum >&3; echo ${{PIPESTATUS[0]}} >&2; }} 3>&2 2>&1 | cksum");
        let to_one_pipe = format!("$W {program} 2>&1 | cksum");
        same_with_and_without(&scratch, &format!("{to_files}; {to_pipes}; {to_one_pipe}"));
    }
}

#[test]
fn a_program_knows_its_own_output_file() {
    let scratch = stage();
    assert!(
        same_with_and_without(&scratch, "cd d; $W tar c . > out 2> ../log; tar t < out | sort; cat ../log")
            .contains("./a")
    );
    assert_eq!(same_with_and_without(&scratch, "echo a > out; $W cat out >> out; echo $?"), "1\n");
}

#[test]
fn output_is_complete_when_the_shell_sees_the_end() {
    let line = "for i in 1 2 3 4 5; do $W seq 20000; echo end; done | cksum";
    same_with_and_without(&Scratch::default(), line);
}

#[test]
fn a_write_that_would_have_failed_fails() {
    let scratch = Scratch::default();
    for (line, status) in [
        ("$W seq 100000 > /dev/full; echo $?", "1\n"),
        ("$W seq 3 >&-; echo $?", "1\n"),
        ("$W seq 3 1< /dev/null; echo $?", "1\n"),
        ("exec 2> /dev/null; ulimit -c 0 -f 8; $W seq 100000 > out; echo $?", "153\n"),
        ("$W seq 9999999 | head -1; echo ${PIPESTATUS[0]}", "1\n141\n"),
        ("$W python3 -c 'while 1: print(1)' 2> /dev/null | head -1", "1\n"),
        ("$W sh -c 'seq 9999999; echo cleanup >&3' 3>&2 | head -1; echo ${PIPESTATUS[0]}", "1\n0\n"),
        ("trap '' PIPE; $W yes | head -1; echo ${PIPESTATUS[0]}", "y\n1\n"),
    ] {
        assert_eq!(same_with_and_without(&scratch, line), status, "{line}");
    }
    run(&mut scratch.shell("luahud --pty -- seq 3 > /dev/full")).failed(1, &["No space left"]);
}

#[test]
fn output_that_only_fitted_in_our_own_pipe_counts_as_not_written() {
    // The reader leaves, having read nothing, once the program has ended.
    let writer = "luahud -- sh -c 'echo $$ > id; exec head -c 100000 /dev/zero'";
    let reader = "until [ -s id ] && ! kill -0 $(cat id) 2> /dev/null; do sleep 0.01; done";
    let line = format!("{{ {writer}; echo $? >&2; }} | {{ {reader}; }}");
    assert_eq!(run(&mut Scratch::default().shell(&line)).stderr, "141\n");
}

#[test]
fn descriptors_and_the_state_of_signals_are_inherited_as_they_are() {
    let scratch = Scratch::default();
    let listed = same_with_and_without(&scratch, "$W ls /proc/self/fd 7< /dev/null <&- 2>&-");
    assert!(listed.contains("\n7\n") && !listed.contains("\n2\n"));
    let show = "grep -E 'Sig(Blk|Ign)' /proc/self/status";
    same_with_and_without(
        &scratch,
        &format!("$W {show}; env --block-signal=USR1 --ignore-signal=PIPE,CHLD,HUP $W {show}"),
    );
}

#[test]
fn what_the_program_closes_is_closed() {
    let program = "sh -c 'exec <&- >&- 3>&-; until [ -e a -a -e b -a -e c ]; do sleep 0.01; done'";
    let others = "{ yes > 0; touch a; } & { cat 1; touch b; } & { cat 3; touch c; } &";
    let line = format!("rm -f ?; mkfifo 0 1 3; {others} $W {program} < 0 > 1 3> 3; echo $?");
    assert_eq!(same_with_and_without(&Scratch::default(), &line), "0\n");
}

#[test]
fn only_the_documented_variables_differ_and_the_users_own_are_kept() {
    let scratch = Scratch::default();
    let users = "LD_PRELOAD=libm.so.6 PYTHONUNBUFFERED= ASAN_OPTIONS=a=1 SDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR=1";
    let kept = run(&mut scratch.shell(&format!("{users} luahud -- env"))).succeeded().stdout;
    for part in ["\nLD_PRELOAD=libm.so.6:/", "\nPYTHONUNBUFFERED=\n", "=0:a=1\n", "BYPASS_COMPOSITOR=1\n"] {
        assert!(format!("\n{kept}").contains(part), "{part}");
    }
    let line = "unset PYTHONUNBUFFERED; env > alone; luahud -- env | grep -vxFf alone | cut -d= -f1 | LC_ALL=C sort";
    let added = run(&mut scratch.shell(line)).succeeded().stdout;
    assert_eq!(
        added,
        "ASAN_OPTIONS\nLD_PRELOAD\nPYTHONUNBUFFERED\nSDL_VIDEO_X11_NET_WM_BYPASS_COMPOSITOR\n_STDBUF_O\n"
    );
    let manual = std::fs::read_to_string(crate::support::project("docs/sending-data.md")).unwrap();
    assert!(added.lines().all(|name| manual.contains(name)));
}

#[test]
fn static_sanitized_and_32_bit_programs_run_without_a_word() {
    let scratch = Scratch::default();
    scratch.write("main.c", "int main(void) { return 5; }");
    let mut builds = vec!["-static main.c", "-fsanitize=address main.c"];
    if cfg!(target_arch = "x86_64") {
        // This needs only the 32-bit loader, and no 32-bit compiler libraries.
        scratch.write("start.s", ".globl _start\n_start: mov $1, %eax\nmov $5, %ebx\nint $0x80\n");
        builds.push("-m32 -nostdlib -pie start.s");
    }
    for build in builds {
        run(&mut scratch.shell(&format!("gcc {build} -o program"))).succeeded();
        assert_eq!(same_with_and_without(&scratch, "$W ./program; echo $?; $W sh -c './program; echo $?'"), "5\n5\n");
    }
}

#[test]
fn pty_gives_a_terminal_that_changes_no_byte() {
    let line = r#"luahud --pty -- sh -c 'test -t 1 && test -t 2 && printf "a\nb\r\n"' | cat"#;
    assert_eq!(run(&mut Scratch::default().shell(line)).succeeded().stdout, "a\nb\r\n");
}
