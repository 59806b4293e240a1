//! A random service, its traffic, and invariants about it.

#![allow(dead_code, reason = "each benchmark uses a part")]

use std::io::{BufWriter, Write};

use fastrand::Rng;

const STATES: usize = 20;
const INPUTS: usize = 10;
const OUTPUTS: usize = 8;
/// How many sessions are under way at once.
const CONCURRENT: usize = 1000;

#[derive(Clone, Copy)]
pub enum Format {
    Csv,
    JsonLines,
    /// With a trace for each 20 steps.
    Xes,
    /// With an export for each step.
    Otlp,
}

/// For each state and input, the output and the next state.
pub struct Service(Vec<[(usize, usize); INPUTS]>);

impl Service {
    pub fn new(random: &mut Rng) -> Self {
        Self(
            (0..STATES)
                .map(|_| std::array::from_fn(|_| (random.usize(..OUTPUTS), random.usize(..STATES))))
                .collect(),
        )
    }

    pub fn machine(&self) -> String {
        let mut text = "machine Service {\n  initial s0\n".to_owned();
        for (state, row) in self.0.iter().enumerate() {
            for (input, (output, to)) in row.iter().enumerate() {
                text +=
                    &format!("  s{state} -> s{to}: request{input} / reply{output} / [0, 500]\n");
            }
        }
        text + "}\n"
    }

    /// In time order, a step each millisecond, in interleaved sessions of 20 steps on average.
    /// `shuffle` moves each time by up to so many milliseconds.
    pub fn write_log(
        &self,
        out: impl Write,
        format: Format,
        steps: u64,
        shuffle: u64,
        random: &mut Rng,
    ) {
        let mut out = BufWriter::with_capacity(1 << 20, out);
        let (head, foot) = match format {
            Format::Csv => ("session,input,output,duration,time\n", ""),
            Format::Xes => ("<log><trace>\n", "</trace></log>\n"),
            Format::JsonLines | Format::Otlp => ("", ""),
        };
        out.write_all(head.as_bytes()).unwrap();
        let mut sessions = Vec::from_iter((0..CONCURRENT as u64).map(|number| (number, 0)));
        for step in 0..steps {
            let (session, state) = &mut sessions[random.usize(..CONCURRENT)];
            // Each state favours other inputs.
            let input = (*state + random.usize(..INPUTS).min(random.usize(..INPUTS))) % INPUTS;
            let ((output, next), duration) = (self.0[*state][input], random.u32(1..500));
            let at = step + random.u64(..=shuffle);
            let (day, hour, minute, second) =
                (1 + at / 86_400_000, at / 3_600_000 % 24, at / 60_000 % 60, at / 1000 % 60);
            let time = format_args!(
                "2024-05-{day:02}T{hour:02}:{minute:02}:{second:02}.{:03}Z",
                at % 1000
            );
            match format {
                Format::Csv => writeln!(out, "u{session},request{input},reply{output},{duration},{time}"),
                Format::JsonLines => writeln!(
                    out,
                    r#"{{"session":"u{session}","input":"request{input}","output":"reply{output}","duration":{duration},"time":"{time}"}}"#
                ),
                Format::Xes => writeln!(
                    out,
                    r#"{}<event><string key="concept:name" value="request{input}"/><string key="output" value="reply{output}"/><int key="duration" value="{duration}"/><date key="time:timestamp" value="{time}"/></event>"#,
                    if step % 20 == 19 { "</trace><trace>" } else { "" }
                ),
                Format::Otlp => writeln!(
                    out,
                    r#"{{"resourceSpans":[{{"scopeSpans":[{{"spans":[{{"traceId":"{session:032x}","name":"request{input}","kind":2,"startTimeUnixNano":"17{at:011}000000","endTimeUnixNano":"17{:011}000000","status":{{"code":1}}}}]}}]}}]}}"#,
                    at + u64::from(duration)
                ),

            }
            .unwrap();
            (*session, *state) =
                if random.u8(..20) == 0 { (CONCURRENT as u64 + step, 0) } else { (*session, next) };
        }
        out.write_all(foot.as_bytes()).unwrap();
    }
}

/// A quarter each: two plain steps, a `*`, a `* except`, and a bounded `*` with a `total`.
pub fn invariants(count: usize, random: &mut Rng) -> String {
    let invariant = |number: usize| {
        let [a, b, c] = [(); 3].map(|()| format!("request{}", random.usize(..INPUTS)));
        let reply = format!("reply{}", random.usize(..OUTPUTS));
        let body = match number % 4 {
            0 => format!("{a}/{reply}, {b}, {c} -> ?/[0, 500]"),
            1 => format!("{a}/{reply}, *, {c} -> not {{\"never\"}}"),
            2 => format!("{a}, * except {{{b}/{reply}}}, {c} -> ?/[0, 500]"),
            _ => format!("{a}/{reply}, */[0, 2s], {c} -> ? |> [0, 3s]"),
        };
        format!("invariant i{number}: {body}\n")
    };
    (0..count).map(invariant).collect()
}
