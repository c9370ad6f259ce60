//! The providers that `PROVIDER:MODEL` can name, with the variables that their own tools use.

use super::definition::Api;

pub(super) struct Provider {
    pub name: &'static str,
    pub api: Api,
    pub url: &'static str,
    /// The variable that replaces `url`.
    pub url_variable: Option<&'static str>,
    /// The first of these that is set holds the key.
    pub key_variables: &'static [&'static str],
}

const fn compatible(
    name: &'static str,
    url: &'static str,
    key_variables: &'static [&'static str],
) -> Provider {
    Provider {
        name,
        api: Api::OpenAi,
        url,
        url_variable: None,
        key_variables,
    }
}

const OPENAI: Provider = Provider {
    url_variable: Some("OPENAI_BASE_URL"),
    ..compatible("openai", "https://api.openai.com/v1", &["OPENAI_API_KEY"])
};

const ANTHROPIC: Provider = Provider {
    name: "anthropic",
    api: Api::Anthropic,
    url: "https://api.anthropic.com",
    url_variable: Some("ANTHROPIC_BASE_URL"),
    key_variables: &["ANTHROPIC_API_KEY"],
};

const GEMINI: Provider = Provider {
    name: "gemini",
    api: Api::Gemini,
    url: "https://generativelanguage.googleapis.com",
    url_variable: Some("GOOGLE_GEMINI_BASE_URL"),
    key_variables: &["GEMINI_API_KEY", "GOOGLE_API_KEY"],
};

pub(super) const OLLAMA: Provider = Provider {
    name: "ollama",
    api: Api::Ollama,
    url: "http://127.0.0.1:11434",
    url_variable: Some("OLLAMA_HOST"),
    key_variables: &[],
};

#[rustfmt::skip]
pub(super) const PROVIDERS: &[Provider] = &[
    ANTHROPIC,
    OPENAI,
    GEMINI,
    OLLAMA,
    compatible("openrouter", "https://openrouter.ai/api/v1", &["OPENROUTER_API_KEY"]),
    compatible("groq", "https://api.groq.com/openai/v1", &["GROQ_API_KEY"]),
    compatible("mistral", "https://api.mistral.ai/v1", &["MISTRAL_API_KEY"]),
    compatible("deepseek", "https://api.deepseek.com/v1", &["DEEPSEEK_API_KEY"]),
    compatible("xai", "https://api.x.ai/v1", &["XAI_API_KEY"]),
];

impl Api {
    /// The provider whose API this is.
    pub fn provider(self) -> &'static Provider {
        match self {
            Self::OpenAi => &OPENAI,
            Self::Anthropic => &ANTHROPIC,
            Self::Gemini => &GEMINI,
            Self::Ollama => &OLLAMA,
        }
    }
}
