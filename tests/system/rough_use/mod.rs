//! Files as people save them, bad input, and the worst that an editor or a shell can do.

mod edits;
#[cfg(unix)]
mod limits;
mod markup;
mod messages;
#[cfg(unix)]
mod moves;
#[cfg(unix)]
mod odd_files;
mod saved;
mod saved_logs;
mod saved_observations;
mod silence;
#[cfg(target_os = "linux")]
mod writes;

use crate::support::{Project, Run, repository};

/// The folders of the examples.
const FOLDERS: [&str; 5] = ["", "boiler/", "bots/", "hotel/", "shop/"];

/// Each with its name and its text.
fn examples() -> Vec<(String, String)> {
    let in_folder = |folder: &'static str| {
        let entries = repository().join("docs/examples").join(folder).read_dir().unwrap().flatten();
        entries.filter_map(move |entry| {
            Some((
                format!("{folder}{}", entry.file_name().to_str()?),
                std::fs::read_to_string(entry.path()).ok()?,
            ))
        })
    };
    let mut all: Vec<_> = FOLDERS.into_iter().flat_map(in_folder).collect();
    all.sort();
    all
}

fn project_of(files: &[(String, String)]) -> Project {
    Project::new(&Vec::from_iter(files.iter().map(|(name, text)| (&**name, &**text))))
}

/// Runs a command whose arguments hold no spaces.
fn run(project: &Project, line: &str) -> Run {
    project.run(&Vec::from_iter(line.split(' ')))
}

/// Runs a script that may call `tacit`, with 3 GB of address space and a minute of processor time.
#[cfg(unix)]
fn capped(project: &Project, script: &str) -> Run {
    let script = format!("ulimit -v 3000000; ulimit -t 60; tacit() {{ \"$0\" \"$@\"; }}; {script}");
    let mut command = std::process::Command::new("sh");
    command.args(["-c", &script, crate::support::TACIT]).env("RAYON_NUM_THREADS", "2");
    Run::of(command.current_dir(project.path("")))
}

#[track_caller]
fn assert_says(run: &Run, code: i32, words: &str) {
    let all = format!("{}{}", run.stdout, run.stderr);
    assert!(
        run.code == code && all.contains(words),
        "exit {}: {}",
        run.code,
        &all[..all.floor_char_boundary(2000)]
    );
}
