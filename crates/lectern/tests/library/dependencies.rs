use std::process::Command;

const OF_THE_COMMAND: &[&str] = &["clap", "indicatif", "rustyline", "zmq", "zmq-sys"];

fn compiled_with(flags: &[&str]) -> Vec<&'static str> {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["tree", "--locked", "--offline", "--package", "lectern", "--edges", "no-dev", "--prefix", "none"]);
    let output = cargo.args(flags).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let tree = String::from_utf8(output.stdout).unwrap();
    OF_THE_COMMAND
        .iter()
        .copied()
        .filter(|name| tree.lines().any(|line| line.split(' ').next() == Some(name)))
        .collect()
}

#[test]
fn the_commands_dependencies_can_be_left_out() {
    assert_eq!(compiled_with(&[]), OF_THE_COMMAND);
    assert_eq!(compiled_with(&["--no-default-features"]), [""; 0]);
}
