use crate::feed::Feed;
use crate::store::{Store, Value};

fn read<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> Store {
    let store = Store::simulated();
    let mut feed = Feed::new(store.clone());
    for chunk in chunks {
        feed.push(chunk);
    }
    feed.finish();
    store
}

/// Each value, with text in quotes and any unit, and then a mark for each line of the log.
fn describe(store: &Store) -> String {
    let describe = |key: &std::sync::Arc<str>| match store.reading(key).unwrap() {
        crate::Reading { value: Value::Text(text), .. } => format!("{key}={text:?} "),
        reading => format!("{key}={}{} ", reading.value, reading.unit.unwrap_or_default()),
    };
    (store.keys("*").iter().map(describe).collect::<String>() + &"L".repeat(store.lines(usize::MAX).len()))
        .trim()
        .into()
}

#[test]
fn each_form_is_understood_and_nothing_else_is_misread() {
    for (line, expected) in [
        (r#"frame_ms=16.4 state="in menu" ok=true"#, r#"frame_ms=16.4 ok=true state="in menu""#),
        (r#"{"player": {"hp": 80, "pos": [1, 2.5]}}"#, "player.hp=80 player.pos.1=1 player.pos.2=2.5"),
        (r#"{"loss": NaN, "note": "NaN", "top": -Infinity}"#, r#"loss=nan note="NaN" top=-inf"#),
        ("fps: 60\nb:-1e3\nc = .5\ndt: 16.4 ms\nload:3%", "b=-1000 c=0.5 dt=16.4ms fps=60 load=3%"),
        (">fps:60|g\n>state:idle|t\n>v:1627551892437:12§m\n>w:1000:1;1016:2", r#"fps=60 state="idle" v=12m w=2"#),
        (">trace:1:2|xy\n>3D|cube:S:cube", "LL"),
        ("INFO loaded count=3", "count=3 L"),
        ("2027-01-02 12:30:01,123 [WARN] main.c:12:5: hp=3, mp=4", "hp=3 mp=4 L"),
        ("\x1b[32mINFO\x1b[0m \x1b[3mfps\x1b[0m\x1b[2m=\x1b[0m60", "fps=60 L"),
        ("\u{FEFF}a=1\r\nb=2\r10%\r20%\rc=3", "a=1 b=2 c=3 LL"),
        ("id=9223372036854775807 more=18446744073709551616", r#"id=9223372036854775807 more="18446744073709551616""#),
        ("a=16,4 b=1.2.3 c=0x10 d=\"7\" e=12ab f=1e999", r#"a="16,4" b="1.2.3" c="0x10" d="7" e="12ab" f="1e999""#),
        ("a=nan b=-inf", "a=nan b=-inf"),
        ("12:30\nmain.c:12:5\nerror: 3 files failed\nversion: 1.2.3\ndt: 16,4\nif a==1\nGET /x?page=2", "LLLLLLL"),
        (r#"{"a": 1, "cut"#, "L"),
        ("300 frames in 5.0 seconds = 59.9 FPS", "L"),
    ] {
        assert_eq!(describe(&read([line.as_bytes()])), expected, "{line}");
    }
    assert_eq!(read([&b"caf\xE9 n=1"[..]]).lines(1), ["caf\u{FFFD} n=1"]);
}

#[test]
fn any_values_come_back_from_logfmt_and_from_json() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..3000 {
        let text: String = (0..random.usize(..8))
            .map(|_| random.choice("a1 =\"\\\n,{é🚀\x1b".chars().collect::<Vec<_>>()).unwrap())
            .collect();
        let integer = random.i64(..);
        let number = (random.f64() - 0.5) * 10f64.powi(random.i32(-300..300));
        let quoted = serde_json::Value::from(&*text);
        for line in [
            format!("i={integer} t={quoted} n={number:e}"),
            format!(r#"{{"i": {integer}, "t": {quoted}, "n": {number:e}}}"#),
        ] {
            let store = read([line.as_bytes()]);
            assert_eq!(
                ["i", "t", "n"].map(|key| store.get(key)),
                [integer.into(), text.clone().into(), number.into()].map(Some),
                "{line}"
            );
        }
    }
}

#[test]
fn no_line_is_lost_and_reads_may_split_it_anywhere() {
    let pieces = [
        "a", "b.c", "=", ":", " ", "1", "-2.5", "\"", "\\", "{", "}", "[", "]", ",", ">", "|", "t", "§", ";", "é",
        "\x1b[1m", "\n", "\r\n", "NaN",
    ];
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..20_000 {
        let mut bytes: Vec<u8> = (0..random.usize(..14)).flat_map(|_| random.choice(pieces).unwrap().bytes()).collect();
        bytes.extend((random.u8(..) < 9).then_some(0xC3));
        let whole = read([&bytes[..]]);
        assert_eq!(describe(&whole), describe(&read(bytes.chunks(random.usize(1..4)))), "{bytes:?}");
        for line in bytes.split(|byte| b"\r\n".contains(byte)).filter(|line| !line.trim_ascii().is_empty()) {
            assert!(!describe(&read([line])).is_empty(), "{line:?} is lost");
        }
    }
}

#[test]
fn words_from_a_shell_keep_their_values_whole() {
    for (words, expected) in [
        (&["state=in menu"][..], r#"state="in menu""#),
        (&["hp=3", "note=say \"hi\"\nand go", "ok=true"], r#"hp=3 note="say \"hi\"\nand go" ok=true"#),
        (&["hp=3", "mode=2 players"], r#"hp=3 mode="2 players""#),
        (&["a=1 b=2", "c=x y"], r#"a=1 b=2 c="x y""#),
        (&[r#"state="in"#, r#"menu""#], r#"state="in menu""#),
        (&[r#"{"state": "a=in menu"}"#], r#"state="a=in menu""#),
        (&["dt=16.4 ms"], "dt=16.4ms"),
        (&["INFO", "loaded count=3"], "count=3 L"),
    ] {
        assert_eq!(describe(&read([crate::feed::line_from_words(words).as_bytes()])), expected, "{words:?}");
    }
}

#[test]
fn a_stream_that_ends_with_a_full_buffer_has_its_last_line_only_logged() {
    let lines = "hp=1000000\n".repeat(1000);
    let buffer = &lines.as_bytes()[..4096];
    assert_eq!(describe(&read([buffer])), "hp=1000000 L");
    assert_eq!(read([buffer]).lines(1), ["hp=1"]);
    // The program flushed its first lines, which the reader may get alone or together with the rest.
    assert_eq!(describe(&read([b"a=1\nb=22\n", buffer])), "a=1 b=22 hp=1000000 L");
    assert_eq!(describe(&read([&[b"a=1\nb=22\n", buffer].concat()[..]])), "a=1 b=22 hp=1000000 L");
    assert_eq!(describe(&read([&lines.as_bytes()[..4097]])), "hp=10");
}
