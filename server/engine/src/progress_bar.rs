//! The bar that a long command shows, if its standard error is a terminal.

use std::time::{Duration, Instant};

use indicatif::{ProgressFinish, ProgressStyle};

/// A command that is done sooner shows nothing.
const PATIENCE: Duration = Duration::from_millis(200);

/// It is wiped when dropped.
pub struct ProgressBar {
    bar: Option<indicatif::ProgressBar>,
    title: &'static str,
    started: Instant,
}

impl ProgressBar {
    pub fn new(title: &'static str) -> Self {
        Self { bar: None, title, started: Instant::now() }
    }

    /// A `total` of 0 is one that is not known.
    pub fn show_bytes(&mut self, done: u64, total: u64) {
        if self.bar.is_none() && self.started.elapsed() < PATIENCE {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let template = match total {
                0 => "{msg} {spinner} {bytes}",
                _ => "{msg} {wide_bar} {bytes} of {total_bytes}, {eta} left",
            };
            let style = ProgressStyle::with_template(template).expect("the template is valid");
            let bar = indicatif::ProgressBar::new(total).with_style(style);
            bar.with_message(self.title).with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(done);
    }
}
