//! Seeded properties of the Lua interface.

use crate::harness::{check, passes};
use crate::support::{Scratch, project, run};

#[test]
fn formatting_gives_the_text_of_luas_own() {
    // Lua's own function is the second upvalue of ours, which only a trusted script can reach.
    let script = r#"
        local _, original = debug.getupvalue(string.format, 2)
        assert(original ~= string.format)
        math.randomseed(1)
        local function pick(...) return (select(math.random(select('#', ...)), ...)) end
        local function value()
          return pick(math.random(-999, 999), math.random(0), math.random(-4000, 4000) / 8, math.random() * 10 ^ math.random(-8, 20),
            -math.random(), math.random(0, 99999) / 1000, 10 ^ math.random(-6, 16) * pick(1, 1 - 1e-15, 0.9999995), 0.0, -0.0, 1/0, 0/0, math.mininteger, 5e-324,
            '12', '0x1p4', 'é text', '', 'a\0b', true)
        end
        local compared = 0
        for _ = 1, 60000 do
          local format = pick('', 'x', '%%') .. '%' .. pick('', '', '', '0', '-', '+', ' ', '#', '+0', '- ', '-0', ('-'):rep(9), ('0'):rep(30)) .. pick('', '', 1, 7, 12, 31, 99, 100)
            .. pick('', '', '.', '.0', '.2', '.6', '.14', '.19', '.25') .. pick('d', 'd', 'f', 'f', 'f', 'g', 'g', 's', 's', 'x', 'X', 'i', 'e', 'c', 'q', 'y', '')
          local argument = value()
          local works, expected = pcall(original, format, argument)
          local ours_works, ours = pcall(string.format, format, argument)
          assert(works == ours_works and (not works or ours == expected), format .. ' ' .. tostring(argument) .. ' ' .. ours)
          assert(string.format('%s', argument) == tostring(argument), argument)
          if works then
            compared = compared + 1
            assert(textf(0, -999, nil, format, argument) == measure(expected), format .. ' ' .. expected)
          end
        end
        assert(compared > 15000)"#;
    check(script, &["--trust", "--time-limit", "60000"]).succeeded();
}

#[test]
fn measure_agrees_with_text() {
    passes(
        r"math.randomseed(2)
        local pieces = { 'a', 'To', ' ', '  ', '\n', '\t', '12.5', 'é', 'e\u{301}', '日本', 'مرحبا', 'אב', '🚀', '\27[31m', '\xFF', '->', 'ffi' }
        for _ = 1, 1500 do
          local value = ''
          for _ = 1, math.random(0, 8) do value = value .. pieces[math.random(#pieces)] end
          local look = { font = ({ 'mono', 'sans' })[math.random(2)], size = math.random(9, 12), spacing = math.random(-1, 1),
            wrap = math.random(3) == 1 and math.random(0, 80), align = ({ 'left', 'center', 'right' })[math.random(3)] }
          local width, height = measure(value, look)
          for _, x in ipairs { 300, 300, 300, -5, 1e9 } do
            local drawn_width, drawn_height = text(x, 20, value, nil, look)
            assert(drawn_width == width and drawn_height == height, value)
          end
        end",
    );
}

#[test]
fn wild_arguments_never_crash() {
    let mut command = Scratch::default().command(crate::support::LUAHUD);
    let outcome = run(command.current_dir(project("tests")).args([
        "check",
        "wild.lua",
        "--frames",
        "40",
        "--time-limit",
        "60000",
        "--memory-limit",
        "500",
    ]))
    .succeeded();
    assert!(!outcome.stderr.contains("panicked"), "{}", outcome.stderr);
    assert!(outcome.stdout.lines().last().unwrap().parse::<u32>().unwrap() > 1000, "too few calls worked");
}
