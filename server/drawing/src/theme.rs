//! The style sheet: custom properties that follow the system's theme, or VS Code's.

use std::sync::LazyLock;

/// The class of the `<svg>` element. Every rule is scoped by it.
pub(crate) const ROOT: &str = "tacit-picture";

/// Each with its light and its dark value.
const COLOURS: [(&str, [&str; 2]); 14] = [
    ("paper", ["#ffffff", "#16191f"]),
    ("ink", ["#1f2328", "#e6eaf0"]),
    ("muted", ["#616a75", "#99a3b0"]),
    ("stroke", ["#4d5763", "#aab4c1"]),
    ("rule", ["#b9c1cb", "#505a68"]),
    ("card", ["#f3f5f9", "#242a34"]),
    ("note", ["#fff9e0", "#35301c"]),
    ("trace", ["#0b62d6", "#6cb2ff"]),
    ("trace-tint", ["#e5f0ff", "#172c47"]),
    ("cause", ["#9a5b00", "#e9b44c"]),
    ("fault", ["#c9202e", "#ff8078"]),
    ("fault-tint", ["#ffecec", "#421f22"]),
    ("full", ["#17753a", "#5fcb7c"]),
    ("full-tint", ["#e4f6e9", "#18321f"]),
];

/// `&` stands for the root, and `$name` for a colour.
const RULES: &str = r#"&{font:12px Helvetica,Arial,"Liberation Sans",sans-serif;direction:ltr}
& text{fill:$ink;white-space:pre;unicode-bidi:isolate}
& .bold{font-weight:700}
& .title{font-size:15px;font-weight:700}
& .paper{fill:$paper}
& .card{fill:$card;stroke:$stroke}
& .note{fill:$note;stroke:$rule}
& .tab{fill:$card;stroke:$rule}
& .rule{fill:none;stroke:$rule}
& .line{fill:none;stroke:$stroke;stroke-linejoin:round}
& .solid{fill:$stroke}
& .hit{fill:none;stroke:none;pointer-events:all}
& .muted,& .faint>text{fill:$muted}
& .faint>.line,& .faint>.card{stroke:$rule}
& .faint>.solid{fill:$rule}
& [data-target]{cursor:pointer}
& [data-target]:hover>text{text-decoration:underline}
"#;

/// For each mark that has a colour: its class, that colour, and its tint.
const MARKS: [[&str; 3]; 6] = [
    ["trace", "trace", "trace-tint"],
    ["cause", "cause", "note"],
    ["fault", "fault", "fault-tint"],
    ["full", "full", "full-tint"],
    ["partial", "cause", "note"],
    ["empty", "fault", "fault-tint"],
];

pub(crate) static STYLE: LazyLock<String> = LazyLock::new(|| {
    let [light, dark] = [0, 1].map(|theme| {
        COLOURS.map(|(name, values)| format!("--tacit-{name}:{}", values[theme])).join(";")
    });
    let [light_paper, dark_paper] =
        COLOURS[0].1.map(|own| format!("--tacit-paper:var(--vscode-editor-background,{own})"));
    // A light high-contrast theme has both classes, so its rule comes last.
    let mut sheet = format!(
        "&{{{light}}}\n@media (prefers-color-scheme:dark){{&{{{dark}}}}}\n\
         body.vscode-dark &,body.vscode-high-contrast &{{{dark};{dark_paper}}}\n\
         body.vscode-light &,body.vscode-high-contrast-light &{{{light};{light_paper}}}\n\
         body[class*=vscode-high-contrast] &{{--tacit-card:var(--tacit-paper);\
         --tacit-stroke:var(--tacit-ink);--tacit-muted:var(--tacit-ink);--tacit-rule:#808080}}\n{RULES}"
    );
    for [class, colour, tint] in MARKS {
        sheet += &format!(
            "& .{class}>.line{{stroke:${colour}}}\n& .{class}>.solid,& .{class}>.tinted{{fill:${colour}}}\n\
             & .{class}>.card,& .{class}>.note{{fill:${tint};stroke:${colour}}}\n"
        );
    }
    sheet += "& g>text.badge{fill:$paper;font-size:10px;font-weight:700}\n";
    // Each colour is first given plainly, for renderers that know no custom properties.
    for (name, [light, _]) in COLOURS {
        for (property, end) in [("fill", ';'), ("fill", '}'), ("stroke", ';'), ("stroke", '}')] {
            let both = format!("{property}:{light};{property}:var(--tacit-{name}){end}");
            sheet = sheet.replace(&format!("{property}:${name}{end}"), &both);
        }
    }
    sheet.replace('&', &format!(".{ROOT}"))
});
