//! What is masked, and what must stay. The keys are made up, and are put together here so that no scanner flags this file.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const RANDOM: &str = "Zq81mXw4Lr07TbVc52NkHy39";

#[test]
fn a_key_of_a_known_shape_is_masked_wherever_it_stands() {
    let prefixes = [
        "sk-ant-api03-",
        "sk-",
        "ghp_",
        "github_pat_11_",
        "xoxb-12-",
        "AIza",
        "hf_",
        "SG.ab.",
        "eyJhbGci.e30.",
    ];
    let keys = prefixes.map(|prefix| format!("{prefix}{RANDOM}"));
    for key in keys.into_iter().chain([format!("AKIA{}", "Q7".repeat(8))]) {
        for form in [
            "KEY",
            "Found KEY.",
            "(`KEY`)",
            "密钥是KEY。",
            "a\\nKEY",
            "https://KEY@example.org",
            "old.KEY, new",
        ] {
            assert_eq!(mask(&form.replace("KEY", &key)), form.replace("KEY", MASK));
        }
    }
}

#[test]
fn a_value_is_masked_for_what_stands_before_it() {
    // The secret is between the marks.
    for case in [
        "postgres://admin:«hunter2»@db.example.org:5432/prod",
        "redis://:«p@ss»@cache and amqp://u:«a/b»@queue",
        "postgres://u:«hun/ter2@hunter2»@db/x/@scope",
        "| PASSWORD | «hunter2hunter2» |",
        "| db | `API_KEY` | `«a1b2c3d4e5»` | set |",
        "https://hooks.slack.com/services/«T000/B000/abcdefgh1234»",
        "curl -H 'Authorization: Bearer «abcdefgh»' example.org",
        "Authorization: Basic «dXNlcjpwYXNz»",
        "send bearer «a1b2c3d4e5».",
        "PGPASSWORD=«swordfish» psql",
        "export DB_PASSWORD=\"«two words»\"; make",
        "STRIPE_KEY=«abc123» AWS_SECRET_ACCESS_KEY=«a/b+c»",
        r#"{"apiKey": "«abcdefgh»", "user": "ann"}"#,
        r#"{\"password\":\"«swordfish»\"}"#,
        "password: «hunter2», as before",
        "**Password:** «hunter2»",
        "POSTGRES_PASSWORD: «swordfish»\nPOSTGRES_USER: ann",
        "client_secret = «a1b2c3»",
        "GET /items?access_token=«a1b2c3d4e5»&page=2",
        "Server=db;Pwd=«a&b»;Database=shop",
        "deploy --token «abcdefgh1» --password=«x1» --force",
        "mysql -u root -p«hunter2» shop",
        "mysqldump -p'«two words»' shop",
        "sshpass -p «swordfish» ssh host",
        "docker login -u ann -p «swordfish»",
        "curl -u ann:«swordfish» example.org",
        "-----BEGIN RSA PRIVATE KEY-----\n«MIIEabcdefghijklmnop\nqrs=»\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN PRIVATE KEY----- «MIIEabcdefghijklmnop» was cut off",
    ] {
        let expected: String = case
            .split(['«', '»'])
            .enumerate()
            .map(|(at, part)| if at % 2 == 0 { part } else { MASK })
            .collect();
        assert_eq!(mask(&case.replace(['«', '»'], "")), expected);
        assert_eq!(mask(&expected), expected);
    }
}

#[test]
fn hashes_ids_code_and_sentences_stay() {
    for text in [
        "Fixed in 3f2a9c1e7b5d4f60a8c2e1d9b7f5a3c1e9d7b5f3, sha256:9f86d081884c",
        "thread 019a2b3c-4d5e-7f60-8a9b-0c1d2e3f4a5b, call toolu_01AbCdEfGhIjKlMnOpQrStUv",
        "The password is checked twice, and the token expires",
        "Password: must be 12 characters",
        "Reset password: done",
        "Rotate the secret: it leaked",
        "Add bearer authentication and basic rate-limiting",
        "Document the --password flag",
        "Unexpected token: '}'",
        "max_tokens=4096, tokens: 120000, MAX_TOKEN=512",
        "PASS: 12 tests, PWD=/srv/app",
        "PASSWORD=$DB_PASSWORD TOKEN=${TOKEN} API_KEY=<key> SECRET=****",
        "grep \"PASSWORD=\" .env",
        "GITHUB_TOKEN: missing",
        "let token = lexer.next_token(); password: Option<String>; token::Kind",
        "if password == other1",
        "| password | status |\n| token | 120 |\n| secret | src/auth.rs |\n| PASSWORD | rotated 2026 |",
        "Hard-coded secret: src/config.rs:12",
        "CACHE_KEY=9f86d081884c7d65",
        "sk-learn-pipeline-for-2026 task-Zq81mXw4Lr07TbVc52NkHy39 npm_config_registry",
        "https://example.org:8080/@scope/pkg git@example.org:a/b ssh://git@example.org:22/a",
        "postgres://ann:${PASSWORD}@db",
        "mysql -p shop; mkdir -p out; ssh -p2222 host",
        "It starts with -----BEGIN RSA PRIVATE KEY----- and goes on",
    ] {
        assert_eq!(mask(text), text);
    }
}

#[test]
fn a_secret_is_masked_before_its_line_is_cut() {
    assert_eq!(masked_line(&format!("Use \x1b[1msk-{RANDOM}\x1b[0m\nfor it"), 16), "Use REDACTED fo…");
    assert_eq!(masked_line("Open db://ann:hunter2hunter2@host", 24), "Open db://ann:REDACTED@…");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_text_around_a_key_hides_it_or_breaks_the_scan(
        noise in r#"(password|TOKEN|--secret|Bearer|mysql|curl|-p|-u|://|-----BEGIN PRIVATE KEY-----|[ :=@/"'\\*&;$é：\n]|a1){0,24}"#
    ) {
        let text = format!("{noise} ghp_{RANDOM} {noise}");
        prop_assert!(!mask(&text).contains(RANDOM));
    }
}
