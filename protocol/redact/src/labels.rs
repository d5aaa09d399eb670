//! The words that announce a secret, in the languages that people label them in.

use crate::{
    leading, shape,
    value::is_unspaced,
    words::{Words, is_among},
};

/// Endings of a word, since many languages join words: `Datenbankpasswort`, `PGPASSWORD`.
const PASSWORD_ENDINGS: [&str; 28] = [
    "password",
    "passwd",
    "passphrase",
    "passcode",
    "passwort",
    "kennwort",
    "wachtwoord",
    "lösenord",
    "lösenordet",
    "passord",
    "passordet",
    "adgangskode",
    "salasana",
    "jelszó",
    "contraseña",
    "contrasena",
    "contrasenya",
    "storepass",
    "keypass",
    "requirepass",
    "masterauth",
    "sshpass",
    "rootpw",
    "bindpw",
    "dbpass",
    "пароль",
    "пароля",
    "паролем",
];
static PASSWORDS: Words = Words::new(
    "senha mdp hasło haslo heslo geslo lozinka parola parolă şifre şifresi \
    sifre парола лозинка κωδικός סיסמה הסיסמה पासवर्ड رمز گذرواژه sandi psk mnemonic",
);
/// These mean a password where one is set, and mostly something else in a sentence.
static SHORT_PASSWORDS: Words = Words::new("pass pwd pw pswd passw clave");
static CREDENTIALS: Words =
    Words::new("credential credentials creds login zugangsdaten credenciales identifiants");
static SECRETS: Words = Words::new(
    "secret secreto segredo geheimnis секрет apikey secretkey accesskey authkey \
    appkey appsecret clientsecret authtoken apitoken accesstoken privatekey",
);
static TOKENS: Words = Words::new(
    "token jeton токен токена токеном auth bearer pat jwt sessionid jsessionid \
    phpsessid cookie salt pepper hmac",
);
static KEYS: Words =
    Words::new("key schlüssel clé chave chiave klucz sleutel ключ ключа sig anahtarı");
/// Words before `key` or `token` that leave no doubt.
static SECRET_QUALIFIERS: Words = Words::new(
    "api access secret private signing encryption account master \
    license licence auth export app application client subscription shared bot refresh session \
    admin service deploy webhook bearer oauth security hmac jwt",
);
/// Words before a label that make it one of something else.
static OTHER_QUALIFIERS: Words = Words::new(
    "pad eos bos unk sep cls mask stop start end special next prev \
    previous page continuation pagination cursor sync design color theme cancel cancellation \
    lexer max min num cache primary foreign sort partition hash range row routing idempotency \
    public pub publishable site object s3 storage lookup unique index map dedup message \
    translation i18n issue project host fingerprint gpg pgp query has is use show require no",
);
/// What may follow the label within a name: `DB_PASSWORD_PROD`, `secret_key_base`.
static SUFFIXES: Words = Words::new(
    "prod production staging stage dev test live local old new base b value \
    plain plaintext hex str string data confirm confirmation",
);

/// Labels of several words, and those of scripts without spaces.
const PHRASES: [(&str, Kind); 40] = [
    ("mot de passe", Kind::Password),
    ("mật khẩu", Kind::Password),
    ("palavra-passe", Kind::Password),
    ("seed phrase", Kind::Password),
    ("recovery phrase", Kind::Password),
    ("recovery code", Kind::Secret),
    ("backup code", Kind::Secret),
    ("log in", Kind::Credentials),
    ("logged in", Kind::Credentials),
    ("sign in", Kind::Credentials),
    ("identified by", Kind::Password),
    ("كلمة المرور", Kind::Password),
    ("كلمة السر", Kind::Password),
    ("รหัสผ่าน", Kind::Password),
    ("密码", Kind::Password),
    ("密碼", Kind::Password),
    ("口令", Kind::Password),
    ("密钥", Kind::Secret),
    ("秘钥", Kind::Secret),
    ("私钥", Kind::Secret),
    ("密鑰", Kind::Secret),
    ("金鑰", Kind::Secret),
    ("授权码", Kind::Secret),
    ("令牌", Kind::Token),
    ("權杖", Kind::Token),
    ("パスワード", Kind::Password),
    ("パスフレーズ", Kind::Password),
    ("暗証番号", Kind::Pin),
    ("合言葉", Kind::Password),
    ("秘密鍵", Kind::Secret),
    ("シークレット", Kind::Secret),
    ("トークン", Kind::Token),
    ("キー", Kind::Key),
    ("비밀번호", Kind::Password),
    ("패스워드", Kind::Password),
    ("비번", Kind::Password),
    ("암호", Kind::Password),
    ("시크릿", Kind::Secret),
    ("토큰", Kind::Token),
    ("키", Kind::Key),
];

/// What a label announces, from the surest to the most doubtful.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Password,
    Secret,
    /// `pass` or `pwd` alone.
    MaybePassword,
    /// Often a user's name and a password together.
    Credentials,
    Pin,
    Token,
    Key,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Label {
    pub(crate) kind: Kind,
    /// Whether it is written as environment variables are.
    pub(crate) is_variable: bool,
    /// Whether its sentence would be English, so that words which are no passwords can be told.
    pub(crate) is_english: bool,
}

impl Label {
    pub(crate) const PASSWORD: Self =
        Self { kind: Kind::Password, is_variable: true, is_english: true };

    /// The label that `name` is, if any. `word_before` qualifies a name of one word.
    pub(crate) fn of(name: &str, word_before: &str) -> Option<Self> {
        if name.len() > 96 {
            return None;
        }
        let (mut qualifier, mut last) = ("", "");
        for part in shape::parts(name) {
            if last.is_empty() || !(shape::is_number(part) || SUFFIXES.has(part)) {
                (qualifier, last) = (last, part);
            }
        }
        let word = last.to_lowercase();
        let is_alone = qualifier.is_empty();
        let kind = kind_of(&word, if is_alone { word_before } else { qualifier }, is_alone)?;
        let own_name = name.rsplit('.').next().unwrap_or(name);
        let is_variable = !own_name.contains(char::is_lowercase) && name.is_ascii();
        Some(Self { kind, is_variable, is_english: word.contains("pass") && !word.ends_with('t') })
    }
}

fn kind_of(word: &str, qualifier: &str, is_alone: bool) -> Option<Kind> {
    let is_secret = || SECRET_QUALIFIERS.has(qualifier);
    let is_other = || OTHER_QUALIFIERS.has(qualifier);
    let kind = match word {
        "" => return None,
        "pin" => Kind::Pin,
        _ if PASSWORD_ENDINGS.iter().any(|ending| word.ends_with(ending)) => Kind::Password,
        _ if PASSWORDS.has(word) => Kind::Password,
        _ if SECRETS.has(word) => Kind::Secret,
        _ if SHORT_PASSWORDS.has(word) => Kind::MaybePassword,
        _ if CREDENTIALS.has(word) => Kind::Credentials,
        "token" | "key" if is_secret() => Kind::Secret,
        _ if TOKENS.has(word) || word.ends_with("token") => Kind::Token,
        _ if KEYS.has(word) || word.ends_with("schlüssel") => Kind::Key,
        _ => return None,
    };
    match kind {
        Kind::Token | Kind::Key if is_other() => None,
        // Such a setting names a secret of a cluster, or switches something on.
        _ if !is_alone && is_among("pull tls has is use show hide forgot", qualifier) => None,
        Kind::Secret if is_among("existing", qualifier) => None,
        Kind::MaybePassword
            if !is_alone && !is_among("first second last render single", qualifier) =>
        {
            Some(Kind::Password)
        }
        _ => Some(kind),
    }
}

/// The word, name or phrase at the start of the text, and the label that it is.
pub(crate) fn label_at<'a>(text: &'a str, word_before: &str) -> (&'a str, Option<Label>) {
    let first = text.bytes().next().map(|byte| byte.to_ascii_lowercase());
    for (phrase, kind) in PHRASES.iter().filter(|(phrase, _)| phrase.bytes().next() == first) {
        if let Some(name) =
            text.get(..phrase.len()).filter(|name| name.eq_ignore_ascii_case(phrase))
        {
            // What follows SQL's phrase can only be the password.
            let is_variable = *phrase == "identified by";
            return (name, Some(Label { kind: *kind, is_variable, is_english: false }));
        }
    }
    let is_in_name = |c: char| {
        (c.is_alphanumeric() && !is_unspaced(c)) || matches!(c, '_' | '-' | '.' | '\u{94D}')
    };
    match leading(text, is_in_name).trim_end_matches(['.', '-', '_']) {
        "" => (&text[..text.ceil_char_boundary(1)], None),
        name => (name, Label::of(name, word_before)),
    }
}

/// The label that a heading ends in.
pub(crate) fn label_of(heading: &str) -> Option<Label> {
    let phrase = PHRASES.iter().find(|(phrase, _)| heading.ends_with(phrase));
    let label = phrase.and_then(|(phrase, _)| label_at(phrase, "").1).or(Label::of(heading, ""))?;
    Some(Label { is_variable: false, ..label })
}
