//! The figures are those of Ghostpaw Codex. Its ids are integers and ours are strings; every other
//! difference is named in the test that shows it.

use serde_json::{Value, json};

use crate::support::agents::{agent, id_of, recalled, set_day};
use crate::{
    hooks::Session,
    support::{Home, Shim, each, files_holding},
};

struct Codex {
    home: Home,
    shim: Shim,
}

impl Codex {
    fn new() -> Self {
        let home = Home::new();
        set_day(&home, 0.0);
        Self { shim: agent(&home, "codex"), home }
    }

    fn state(&mut self, claim: &str, source: &str) -> Value {
        self.shim.call(
            "remember_belief",
            json!({ "claim": claim, "source": source, "category": "fact" }),
        )
    }

    fn believe(&mut self, claim: &str, source: &str) -> String {
        id_of(&self.state(claim, source)["data"]["belief"])
    }

    #[track_caller]
    fn revise(&mut self, arguments: Value) -> Value {
        self.shim.call("revise_belief", arguments)["data"].clone()
    }

    fn confirm(&mut self, id: &str) -> Value {
        self.revise(json!({ "action": "confirm", "beliefId": id }))["belief"].clone()
    }

    fn correct(&mut self, id: &str, claim: &str) -> String {
        id_of(
            &self.revise(json!({ "action": "correct", "beliefId": id, "claim": claim }))["belief"],
        )
    }

    fn inspect(&mut self, id: &str) -> Value {
        self.shim.call("inspect_codex_item", json!({ "beliefId": id }))["data"].clone()
    }

    fn view(&mut self, view: &str) -> Value {
        self.shim.call("review_codex", json!({ "view": view }))["data"]["payload"]["data"].clone()
    }

    fn search(&mut self, query: &str) -> Value {
        self.shim.call("search_codex", json!({ "query": query }))["data"]["results"].clone()
    }
}

/// Equal to as many decimals as `expected` has.
#[track_caller]
fn assert_figure(actual: &Value, expected: &str) {
    let decimals = expected.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    assert_eq!(format!("{:.decimals$}", actual.as_f64().unwrap()), expected);
}

#[test]
fn confirmations_raise_certainty_to_a_cap() {
    let mut codex = Codex::new();
    let guess = codex.believe("The queue is first in, first out.", "inferred");
    assert_figure(&codex.inspect(&guess)["detail"]["certainty"], "0.5000");
    let steps: Vec<Value> = (0..11).map(|_| codex.confirm(&guess)["certainty"].clone()).collect();
    for (step, expected) in steps.iter().zip(["0.6500", "0.7550", "0.8285"]) {
        assert_figure(step, expected);
    }
    assert!(steps[9].as_f64().unwrap() < 0.99);
    assert_eq!(steps[10], 0.99);

    let told = codex.believe("Commit subjects are short.", "explicit");
    codex.confirm(&told);
    let twice = codex.confirm(&told);
    assert_figure(&twice["certainty"], "0.9510");
    assert_eq!(twice["evidence"], 3);

    for (given, kept) in [(5, 0.99), (0, 0.1)] {
        let belief = json!({ "claim": format!("Given {given}"), "source": "observed", "category": "custom", "certainty": given });
        assert_eq!(codex.shim.call("remember_belief", belief)["data"]["belief"]["certainty"], kept);
    }
}

/// Codex lets one caller confirm a belief up to 0.99, and records nobody.
#[test]
fn one_session_counts_once_a_day_and_every_confirmation_names_its_author() {
    let mut codex = Codex::new();
    let id = codex.believe("The queue is first in, first out.", "inferred");
    let mut confirm = |session: &str| {
        let arguments = json!({ "action": "confirm", "beliefId": id });
        let call = json!({ "name": "revise_belief", "arguments": arguments, "_meta": { "sessionId": session } });
        let reply = codex.shim.request("tools/call", call);
        serde_json::from_str::<Value>(reply["result"]["content"][0]["text"].as_str().unwrap())
            .unwrap()
    };
    assert_eq!(confirm("a")["data"]["belief"]["evidence"], 2);
    let again = confirm("a");
    assert_eq!(again["data"]["belief"]["evidence"], 2);
    assert_eq!(again["warnings"][0]["code"], "repeated_confirmation");
    assert_eq!(confirm("b")["data"]["belief"]["evidence"], 3);
    let entry = &codex.view("log")[0];
    assert_eq!(entry["type"], "confirmed");
    assert_eq!(
        each(&entry["events"], "type"),
        ["remembered", "confirmed", "confirmed", "confirmed"]
    );
    assert_eq!(
        (&entry["events"][3]["by"], &entry["events"][3]["session"]),
        (&json!("codex"), &json!("b"))
    );
}

#[test]
fn freshness_fades_more_slowly_with_more_evidence() {
    let mut codex = Codex::new();
    let once = codex.believe("Migrations run before the tests.", "observed");
    let often = codex.believe("Amounts are integer cents.", "observed");
    (0..3).for_each(|_| drop(codex.confirm(&often)));
    for (day, freshness, flags) in [
        (-5.0, "1.000", json!(["single_evidence"])),
        (1.0, "0.989", json!(["single_evidence"])),
        (32.0, "0.70", json!(["single_evidence"])),
        (32.2, "0.70", json!(["fading", "single_evidence"])),
        (82.4, "0.40", json!(["fading", "single_evidence"])),
        (82.5, "0.40", json!(["stale", "single_evidence"])),
        (90.0, "0.368", json!(["stale", "single_evidence"])),
    ] {
        set_day(&codex.home, day);
        let belief = &codex.inspect(&once)["detail"];
        assert_figure(&belief["freshness"], freshness);
        assert_eq!((&belief["flags"], &belief["certainty"]), (&flags, &json!(0.8)), "day {day}");
    }
    let flagged = codex.view("flags");
    assert_eq!(each(&flagged, "id"), [once, often]);
    assert_eq!(flagged[0]["reasonCodes"], json!(["stale", "single_evidence"]));
    assert_figure(&flagged[0]["reviewPriority"], "0.948");
    assert_eq!(flagged[1]["reasonCodes"], json!(["fading"]));
    assert_figure(&flagged[1]["freshness"], "0.607");
}

/// Codex's search results carry no flags.
#[test]
fn flags_appear_wherever_a_belief_is_recalled() {
    let mut codex = Codex::new();
    let claim = "The sensor gateway replays one hour of buffered readings.";
    let belief = json!({ "claim": claim, "source": "inferred", "category": "capability" });
    let id = id_of(&codex.shim.call("remember_belief", belief)["data"]["belief"]);
    for other in ["Alpha", "Beta", "Gamma", "Delta"] {
        codex.believe(other, "explicit");
    }
    set_day(&codex.home, 90.0);
    let flags = json!(["stale", "single_evidence", "low_trust", "gap"]);
    assert_eq!(codex.search("gateway")[0]["flags"], flags);
    assert_eq!(recalled(&codex.home, &id)["flags"], flags);
    assert_eq!(
        codex.shim.call("search_memory", json!({ "query": "gateway" }))["results"][0]["flags"],
        flags
    );
    assert_eq!(codex.shim.call("resume_work", json!({}))["memories"][4]["flags"], flags);
    let injected = Session::new(&codex.home, "codex", "s")
        .prompt("Can the sensor gateway replay buffered readings?");
    assert!(injected.contains("stale, single_evidence, low_trust, gap"), "{injected}");
}

/// In Codex a new belief has priority 0, so that a guess sorts last.
#[test]
fn a_fresh_guess_is_reviewed_before_a_fresh_statement() {
    let mut codex = Codex::new();
    let told = codex.believe("Deploys are on Mondays.", "explicit");
    let guess = codex.believe("The flakiness comes from DNS.", "inferred");
    assert_eq!(each(&codex.view("flags"), "id"), [guess, told]);
}

/// Codex answers a query that matches nothing with unrelated beliefs, and drops non-ASCII letters.
#[test]
fn search_scores_by_rank_and_trust_in_any_script() {
    let mut codex = Codex::new();
    codex.believe("The ledger stores amounts as integer cents.", "explicit");
    codex.believe("日本語のラベルは翻訳しない", "observed");
    let found = codex.search("ledger amounts");
    assert_eq!(found.as_array().unwrap().len(), 1);
    assert_figure(&found[0]["recallScore"], "0.1636");
    assert_eq!(
        (&found[0]["scoreParts"]["lexicalRank"], &found[0]["scoreParts"]["semanticRank"]),
        (&json!(1), &json!(1))
    );
    assert_eq!(codex.search("ledg")[0]["id"], found[0]["id"]);
    assert_eq!(each(&codex.search("ラベル"), "claimNormalized"), ["日本語のラベルは翻訳しない"]);
    for nothing in [
        json!({ "query": "zebra" }),
        json!({ "query": "ledger", "source": "observed" }),
        json!({ "query": "ledger", "category": "procedure" }),
        json!({ "query": "ledger", "minScore": 0.5 }),
    ] {
        let reply = codex.shim.call("search_codex", nothing);
        assert_eq!(
            (&reply["data"]["results"], &reply["warnings"][0]["code"]),
            (&json!([]), &json!("empty_result"))
        );
    }
}

/// Codex stores an exact duplicate again, and cannot tell a contradiction from a duplicate.
#[test]
fn close_beliefs_are_listed_and_never_refused() {
    let mut codex = Codex::new();
    for (first, second, similarity, relation) in [
        (
            "The build cache lives in the shared volume.",
            "The build cache lives on the shared volume.",
            "0.9344",
            "similar",
        ),
        (
            "The ledger API listens on port 8410.",
            "The ledger admin API listens on port 8411.",
            "0.8195",
            "variant",
        ),
        (
            "Force pushes are allowed on main.",
            "Force pushes are not allowed on main.",
            "0.9",
            "contradiction",
        ),
    ] {
        let id = codex.believe(first, "observed");
        let reply = codex.state(second, "observed");
        let close = &reply["data"]["belief"]["proximity"];
        assert_eq!(each(close, "id"), [id]);
        assert_figure(&close[0]["similarity"], similarity);
        assert_eq!(close[0]["relation"], relation);
        assert_eq!(
            (&reply["outcome"], &reply["warnings"][0]["code"]),
            (&json!("success"), &json!("partial_match"))
        );
        assert_eq!(reply.get("next").is_some(), relation == "contradiction");
    }
    let id = codex.believe("Tabs are eight wide.", "observed");
    let again = codex.state("tabs are  eight wide.", "observed");
    assert_eq!((&again["outcome"], id_of(&again["data"]["belief"])), (&json!("no_op"), id));
}

#[test]
fn each_dismissal_hides_a_pair_for_longer() {
    let mut codex = Codex::new();
    let one = codex.believe("The ledger API listens on port 8410.", "observed");
    set_day(&codex.home, 1.0);
    let other = codex.believe("The ledger admin API listens on port 8411.", "observed");
    let mut day = 1.0;
    for (count, days) in (1..).zip([7.0, 14.0, 28.0, 56.0, 90.0, 90.0]) {
        let reply =
            codex.shim.call("dismiss_proximity", json!({ "beliefA": other, "beliefB": one }));
        set_day(&codex.home, day + days - 0.01);
        assert_eq!(codex.inspect(&one)["detail"]["proximity"], json!([]));
        day += days;
        let until = set_day(&codex.home, day);
        assert_eq!(each(&codex.inspect(&one)["detail"]["proximity"], "id"), [other.as_str()]);
        let expected = json!({ "beliefA": one, "beliefB": other, "dismissCount": count, "resurfaceAfter": until });
        assert_eq!(reply["data"]["dismissal"], expected);
    }
    // Codex accepts the first and fails inside on the second.
    for (second, code) in [("404", "not_found"), (&one, "invalid_input")] {
        let refused =
            codex.shim.try_call("dismiss_proximity", json!({ "beliefA": one, "beliefB": second }));
        assert_eq!(refused.unwrap_err()["code"], code);
    }
}

#[test]
fn corrections_form_a_lineage() {
    let mut codex = Codex::new();
    let stated = json!({ "claim": "Amounts are dollars.", "source": "inferred", "category": "fact", "provenance": "a guess" });
    let first = id_of(&codex.shim.call("remember_belief", stated)["data"]["belief"]);
    codex.confirm(&first);
    let reply = codex.revise(json!({ "action": "correct", "beliefId": first, "claim": "Amounts are cents.", "source": "observed" }));
    let belief = &reply["belief"];
    assert_eq!(reply["supersededId"], first);
    let kept =
        json!([belief["certainty"], belief["evidence"], belief["category"], belief["provenance"]]);
    assert_eq!(kept, json!([0.8, 1, "fact", "a guess"]));

    let second = id_of(belief);
    let superseded = codex
        .shim
        .call("supersede_memory", json!({ "id": second, "text": "Amounts are millicents." }));
    let third = id_of(&superseded["replacement"]);
    let inspected = codex.inspect(&third);
    assert_eq!(each(&inspected["lineage"], "id"), [first.as_str(), &second, &third]);
    assert_eq!(inspected["detail"]["lineageDepth"], 3);
    assert_eq!(
        inspected["detail"]["versionDiff"],
        json!({ "before": "Amounts are cents.", "after": "Amounts are millicents." })
    );
    assert_eq!(inspected["detail"]["flags"], json!(["single_evidence", "unstable"]));
    assert_eq!(each(&codex.view("log"), "type"), ["remembered", "revised", "revised"]);

    let refused = codex
        .shim
        .try_call("revise_belief", json!({ "action": "confirm", "beliefId": first }))
        .unwrap_err();
    assert_eq!(refused["code"], "not_found");
    assert!(refused["hint"].as_str().unwrap().contains(&second));
}

/// Codex starts a merged belief again at evidence 1, and flags it as unstable.
#[test]
fn merging_keeps_the_trust_that_was_earned() {
    let mut codex = Codex::new();
    let weak = codex.believe("The cache is shared.", "distilled");
    let strong = codex.believe("Builds share one cache.", "explicit");
    codex.confirm(&strong);
    let reply = codex
        .revise(json!({ "action": "merge", "beliefIds": [weak, strong], "source": "observed" }));
    let merged = &reply["belief"];
    assert_eq!(reply["mergedIds"], json!([weak, strong]));
    assert_eq!(merged["claim"], "The cache is shared. / Builds share one cache.");
    assert_figure(&merged["certainty"], "0.930");
    assert_eq!((&merged["evidence"], merged.get("flags")), (&json!(3), None));
    assert_eq!(codex.view("trends")["repeatedlyRevisedCount"], 1);

    let late = codex.believe("There is one cache.", "inferred");
    let into = codex.revise(json!({ "action": "merge", "beliefIds": [late, merged["id"]], "successorId": merged["id"] }));
    assert_eq!((&into["belief"], &into["mergedIds"]), (merged, &json!([late])));

    let elsewhere =
        json!({ "claim": "Theirs is shared.", "source": "observed", "category": "fact" });
    let foreign =
        id_of(&codex.home.at("other").call("remember_belief", elsewhere)["data"]["belief"]);
    for (ids, code) in
        [(json!([merged["id"], foreign]), "conflict"), (json!([foreign, foreign]), "invalid_input")]
    {
        let refused =
            codex.shim.try_call("revise_belief", json!({ "action": "merge", "beliefIds": ids }));
        assert_eq!(refused.unwrap_err()["code"], code);
    }
    assert_eq!(codex.view("status")["activeBeliefCount"], 2);
}

/// In Codex, deferring makes a belief look just checked.
#[test]
fn deferring_puts_off_the_review_and_forgetting_keeps_the_history() {
    let mut codex = Codex::new();
    let id = codex.believe("Staging resets every Sunday.", "explicit");
    let until = set_day(&codex.home, 100.0);
    set_day(&codex.home, 90.0);
    let deferred =
        codex.revise(json!({ "action": "defer", "beliefId": id, "deferredUntil": until }));
    assert_figure(&deferred["belief"]["freshness"], "0.368");
    assert_eq!(codex.view("flags"), json!([]));
    assert_eq!(codex.search("staging")[0]["flags"][0], "stale");
    let later = codex.shim.call("review_codex", json!({ "view": "flags", "now": until }));
    assert_eq!(later["data"]["payload"]["data"][0]["id"], id);

    let forgotten = &codex.revise(json!({ "action": "forget", "beliefId": id }))["belief"];
    assert_eq!((&forgotten["supersededBy"], &forgotten["isActive"]), (&json!(id), &json!(false)));
    assert_eq!(codex.search("staging"), json!([]));
    assert_eq!(each(&codex.view("log"), "type"), ["forgotten"]);
    let trends = codex.view("trends");
    assert_eq!(
        (
            &trends["revisedHighCertaintyCount"],
            trends["calibrationAlerts"].as_array().unwrap().len()
        ),
        (&json!(1), 1)
    );
}

#[test]
fn an_action_without_its_arguments_asks_for_them() {
    let mut codex = Codex::new();
    for (arguments, missing) in [
        (json!({ "action": "defer" }), json!(["beliefId", "deferredUntil"])),
        // Codex accepts a blank claim.
        (json!({ "action": "correct", "beliefId": 1, "claim": " " }), json!(["claim"])),
        (json!({ "action": "merge", "beliefIds": [1] }), json!(["beliefIds"])),
    ] {
        let reply = codex.shim.call("revise_belief", arguments);
        assert_eq!(
            (&reply["outcome"], &reply["clarification"]["missing"]),
            (&json!("needs_clarification"), &missing)
        );
    }
}

/// Codex has no preview, leaves the text in its file, and gives the ids out again.
#[test]
fn retiring_erases_the_whole_lineage() {
    let mut codex = Codex::new();
    let first = codex.believe("The walrus key opens the vault.", "observed");
    let second = codex.correct(&first, "The narwhal key opens the vault.");
    let kept = codex.believe("Tabs are eight wide.", "observed");
    codex.shim.call("dismiss_proximity", json!({ "beliefA": second, "beliefB": kept }));
    let preview = codex.shim.call("retire_belief", json!({ "beliefId": second, "preview": true }));
    assert_eq!(each(&preview["data"]["lineage"], "id"), [first.as_str(), &second]);
    assert_eq!(codex.search("vault")[0]["id"], second);

    let retired = codex.shim.call("retire_belief", json!({ "beliefId": second }));
    assert_eq!(retired["data"]["deletedIds"], json!([first, second]));
    assert_eq!(codex.search("vault"), json!([]));
    assert_eq!(each(&codex.view("log"), "id"), [kept]);
    for word in ["walrus", "narwhal", "resurfaceAfter"] {
        assert_eq!(files_holding(&codex.home.store(), word), Vec::<std::path::PathBuf>::new());
    }
    assert_ne!(codex.believe("The narwhal key opens the vault.", "observed"), second);
    let again = codex.shim.call("retire_belief", json!({ "beliefId": second }));
    assert_eq!(
        (&again["data"]["deletedIds"], &again["warnings"][0]["code"]),
        (&json!([]), &json!("empty_result"))
    );
}

#[test]
fn the_status_counts_active_beliefs() {
    let mut codex = Codex::new();
    assert_eq!(codex.view("status")["integrity"], 0.0);
    let told = codex.believe("Alpha", "explicit");
    codex.confirm(&told);
    let wrong = codex.believe("Beta", "inferred");
    codex.correct(&wrong, "Gamma");
    let status = codex.view("status");
    assert_figure(&status["averageCertainty"], "0.715");
    for (field, expected) in [
        ("activeBeliefCount", json!(2)),
        ("totalBeliefCount", json!(3)),
        ("integrity", json!(50.0)),
        ("averageFreshness", json!(1.0)),
        ("strengthCounts", json!({ "strong": 1, "fading": 1, "faint": 0 })),
        ("sourceCounts", json!({ "explicit": 1, "observed": 0, "distilled": 0, "inferred": 1 })),
        (
            "certaintyDistribution",
            json!({ "veryLow": 0, "low": 0, "moderate": 1, "high": 0, "veryHigh": 1 }),
        ),
        ("evidenceDistribution", json!({ "single": 1, "few": 1, "moderate": 0, "strong": 0 })),
    ] {
        assert_eq!(status[field], expected, "{field}");
    }
    assert_eq!(
        codex.view("trends")["growingCategories"],
        json!([{ "category": "fact", "count": 2 }])
    );
}

#[test]
fn a_belief_cites_code_and_confirming_it_looks_again() {
    let mut codex = Codex::new();
    codex.home.write("limits.py", "BURST = 10\n");
    let belief = json!({ "claim": "Bursts are small.", "source": "observed", "category": "fact", "files": ["limits.py#BURST"] });
    let id = id_of(&codex.shim.call("remember_belief", belief)["data"]["belief"]);
    codex.home.write("limits.py", "BURST = 12\n");
    assert_eq!(codex.search("bursts")[0]["code"], "changed");
    assert_eq!(codex.confirm(&id)["code"], "current");
}
