//! Ends the server with its editor, even one that never says `exit`.

use std::time::Duration;

/// How long requests may still be answered once the input has ended.
pub(crate) const GRACE: Duration = Duration::from_secs(2);

/// Another process may keep the input open. An editor that cannot be seen from here, as from inside a
/// container, is not followed.
#[cfg(unix)]
pub(crate) fn follow_editor(process: u32) {
    use rustix::process::{Pid, test_kill_process};
    let editor = i32::try_from(process).ok().and_then(Pid::from_raw);
    let is_alive = move || editor.is_some_and(|it| test_kill_process(it).is_ok());
    if is_alive() {
        tokio::spawn(async move {
            while is_alive() {
                tokio::time::sleep(Duration::from_secs(1)).await;
            }
            std::process::exit(1);
        });
    }
}

#[cfg(not(unix))]
pub(crate) fn follow_editor(_: u32) {}
