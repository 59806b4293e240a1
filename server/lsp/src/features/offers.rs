//! Which features are offered for which languages.
//!
//! A client that can register them late gets each for just its languages, so that files of other
//! tools keep their own formatter, colours and outline. Any other gets them all, and empty answers.

use serde_json::{Value, json};
use tacit_engine::Plugin;
use tacit_engine::ide::{Support, supported};
use tower_lsp_server::ls_types::{ClientCapabilities, Registration, ServerCapabilities};

use super::lists::TOKEN_TYPES;

/// The name of each in its method and in the client's capabilities, its name in the server's, the
/// support that it needs, and its options.
fn features() -> [(&'static str, &'static str, Support, Value); 13] {
    let legend = json!({ "tokenTypes": TOKEN_TYPES.map(|(_, name)| name), "tokenModifiers": ["declaration"] });
    [
        ("definition", "definition", Support::Names, json!({})),
        ("references", "references", Support::Names, json!({})),
        ("rename", "rename", Support::Names, json!({ "prepareProvider": true })),
        ("documentHighlight", "documentHighlight", Support::Editing, json!({})),
        (
            "completion",
            "completion",
            Support::Editing,
            json!({ "triggerCharacters": ["{", ",", "/", ":", "\"", "["] }),
        ),
        ("hover", "hover", Support::Editing, json!({})),
        ("inlayHint", "inlayHint", Support::Editing, json!({})),
        ("documentSymbol", "documentSymbol", Support::Editing, json!({})),
        ("documentLink", "documentLink", Support::Editing, json!({})),
        ("foldingRange", "foldingRange", Support::Editing, json!({})),
        ("selectionRange", "selectionRange", Support::Editing, json!({})),
        (
            "semanticTokens",
            "semanticTokens",
            Support::Editing,
            json!({ "legend": legend, "full": true }),
        ),
        ("formatting", "documentFormatting", Support::Formatting, json!({})),
    ]
}

fn is_registered_late(client: &Value, feature: &str) -> bool {
    client["textDocument"][feature]["dynamicRegistration"] == true
}

pub(crate) fn with_static_offers(
    server: ServerCapabilities,
    client: &ClientCapabilities,
) -> ServerCapabilities {
    let (mut offers, client) = (json!(server), json!(client));
    for (_, name, _, options) in
        features().into_iter().filter(|it| !is_registered_late(&client, it.0))
    {
        offers[format!("{name}Provider")] =
            if options == json!({}) && name != "documentLink" { true.into() } else { options };
    }
    serde_json::from_value(offers).unwrap_or(server)
}

pub(crate) fn registrations(
    plugins: &[&dyn Plugin],
    client: &ClientCapabilities,
) -> Vec<Registration> {
    let client = json!(client);
    let register = |(feature, _, least, mut options): (&str, _, _, Value)| {
        let filters = supported(plugins, least).into_iter().flat_map(|language| {
            let patterns =
                language.extensions.iter().map(|it| json!({ "pattern": format!("**/*.{it}") }));
            patterns.chain([json!({ "language": language.id })])
        });
        options["documentSelector"] = filters.collect();
        let method = format!("textDocument/{feature}");
        Registration { id: method.clone(), method, register_options: Some(options) }
    };
    features().into_iter().filter(|it| is_registered_late(&client, it.0)).map(register).collect()
}
