//! Small talk in the common languages other than English.

use std::sync::LazyLock;

use foldhash::HashSet;

use super::{
    QueryTerm,
    words::{Purpose, each_word},
};

/// Each language's code, and its words for thanking, urging on and running things. Lists of stop words
/// are made from prose, and lack those.
const LANGUAGES: [(&str, &str); 13] = [
    (
        "de",
        "bitte danke mach mache machen weiter nochmal funktioniert klappt fehler teste tests prüfe behebe versuche",
    ),
    (
        "es",
        "favor gracias haz hazlo sigue continúa funciona error arregla arréglalo prueba pruebas intenta ejecuta",
    ),
    (
        "fr",
        "plaît merci fais continue marche fonctionne erreur corrige teste tests essaie réessaie lance",
    ),
    ("it", "favore grazie fai fallo continua funziona errore correggi prova riprova test esegui"),
    (
        "ja",
        "ください お願いします ありがとう 続けて もう一度 動かない エラー 直して 修正 テスト 実行",
    ),
    ("ko", "주세요 고마워 감사합니다 계속 다시 안돼 오류 고쳐 수정 테스트 실행 해줘"),
    ("nl", "alsjeblieft bedankt doe verder opnieuw werkt fout herstel test probeer"),
    ("pl", "proszę dzięki dziękuję zrób dalej kontynuuj działa błąd napraw testy spróbuj uruchom"),
    (
        "pt",
        "favor obrigado obrigada faça continue continua funciona erro corrija teste testes tente rode",
    ),
    (
        "ru",
        "пожалуйста спасибо давай сделай продолжай работает ошибка исправь проверь тесты попробуй запусти",
    ),
    ("tr", "lütfen teşekkürler yap devam tekrar çalışmıyor hata düzelt test dene çalıştır"),
    ("uk", "ласка дякую давай зроби продовжуй працює помилка виправ перевір тести спробуй запусти"),
    ("zh", "请 谢谢 继续 帮我 一下 不行 报错 错误 修复 测试 运行 提交 重试"),
];

static WORDS: LazyLock<Vec<HashSet<String>>> = LazyLock::new(|| {
    let words_of = |(code, chores): (&str, &str)| {
        let mut words = HashSet::default();
        for text in stop_words::lookup(code).unwrap_or_default().iter().chain([&chores]) {
            each_word(text, Purpose::Querying, &mut |word| _ = words.insert(word.to_owned()));
        }
        words
    };
    LANGUAGES.map(words_of).into()
});

/// Marks the routine words of the language that a query is in. One language's stop word is another's
/// subject, so only the language with the most counts, and only if it has more than English.
pub(super) fn mark_routine(terms: &mut [(QueryTerm, f32)], english_stop_words: usize) {
    let english = english_stop_words + terms.iter().filter(|(term, _)| term.is_routine).count();
    if english * 2 > terms.len() && terms.iter().all(|(term, _)| term.word.is_ascii()) {
        return;
    }
    let count = |words: &&HashSet<String>| {
        terms.iter().filter(|(term, _)| holds(words, &term.word)).count()
    };
    let language = WORDS.iter().max_by_key(count);
    if let Some(words) = language.filter(|words| count(words) > english_stop_words.max(1)) {
        terms.iter_mut().for_each(|(term, _)| term.is_routine |= holds(words, &term.word));
    }
}

/// A script without spaces is read in pairs, and half of a pair may be a stop word by itself.
fn holds(words: &HashSet<String>, word: &str) -> bool {
    let is_listed = |half: char| words.contains(half.encode_utf8(&mut [0; 4]));
    words.contains(word)
        || (word.chars().all(super::words::is_unspaced) && word.chars().any(is_listed))
}
