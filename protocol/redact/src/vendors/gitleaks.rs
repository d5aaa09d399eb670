//! Key formats from gitleaks v8.30.0-27-gb58d3f10, under the MIT licence in `LICENSE-gitleaks`.
//!
//! `generate_vendors.py` writes this file. Do not edit it.

use super::Format;

#[rustfmt::skip]
pub(super) static FORMATS: [Format; 112] = [
    Format::new(&["a3-"], 3.8, r#"\bA3-[A-Z0-9]{6}-(?:(?:[A-Z0-9]{11})|(?:[A-Z0-9]{6}-[A-Z0-9]{5}))-[A-Z0-9]{5}-[A-Z0-9]{5}-[A-Z0-9]{5}\b"#), // 1password-secret-key
    Format::new(&["ops_"], 4.0, r#"ops_eyJ[a-zA-Z0-9+/]{250,}={0,3}"#), // 1password-service-account-token
    Format::new(&["p8e-"], 2.0, r#"\b(p8e-(?i)[a-z0-9]{32})"#), // adobe-client-secret
    Format::new(&["age-secret-key-1"], 0.0, r#"AGE-SECRET-KEY-1[QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L]{58}"#), // age-secret-key
    Format::new(&["ltai"], 2.0, r#"\b(LTAI(?i)[a-z0-9]{20})"#), // alibaba-access-key-id
    Format::new(&["sk-ant-admin01"], 0.0, r#"\b(sk-ant-admin01-[a-zA-Z0-9_\-]{93}AA)"#), // anthropic-admin-api-key
    Format::new(&["sk-ant-api03"], 0.0, r#"\b(sk-ant-api03-[a-zA-Z0-9_\-]{93}AA)"#), // anthropic-api-key
    Format::new(&["akcp"], 4.5, r#"\bAKCp[A-Za-z0-9]{69}\b"#), // artifactory-api-key
    Format::new(&["cmvmd"], 4.5, r#"\bcmVmd[A-Za-z0-9]{59}\b"#), // artifactory-reference-token
    Format::new(&["sc_", "ext_", "scauth_", "authress_"], 2.0, r#"\b((?:sc|ext|scauth|authress)_(?i)[a-z0-9]{5,30}\.[a-z0-9]{4,6}\.(?-i:acc)[_-][a-z0-9-]{10,32}\.[a-z0-9+/_=-]{30,120})"#), // authress-service-client-access-key
    Format::new(&["a3t", "akia", "asia", "abia", "acca"], 3.0, r#"\b((?:A3T[A-Z0-9]|AKIA|ASIA|ABIA|ACCA)[A-Z2-7]{16})\b"#), // aws-access-token
    Format::new(&["absk"], 3.0, r#"\b(ABSK[A-Za-z0-9+/]{109,269}={0,2})"#), // aws-amazon-bedrock-api-key-long-lived
    Format::new(&["bedrock-api-key-"], 3.0, r#"bedrock-api-key-YmVkcm9jay5hbWF6b25hd3MuY29t"#), // aws-amazon-bedrock-api-key-short-lived
    Format::new(&["q~"], 3.0, r#"(?:^|[\\'"\x60\s>=:(,)])([a-zA-Z0-9_~.]{3}\dQ~[a-zA-Z0-9_~.-]{31,34})(?:$|[\\'"\x60\s<),])"#), // azure-ad-client-secret
    Format::new(&["4b1d"], 3.0, r#"\b(4b1d[A-Za-z0-9]{38})\b"#), // clickhouse-cloud-api-secret-key
    Format::new(&["clojars_"], 2.0, r#"(?i)CLOJARS_[a-z0-9]{60}"#), // clojars-api-token
    Format::new(&["v1.0-"], 2.0, r#"\b(v1\.0-[a-f0-9]{24}-[a-f0-9]{146})"#), // cloudflare-origin-ca-key
    Format::new(&["dapi"], 3.0, r#"\b(dapi[a-f0-9]{32}(?:-\d)?)"#), // databricks-api-token
    Format::new(&["doo_v1_"], 3.0, r#"\b(doo_v1_[a-f0-9]{64})"#), // digitalocean-access-token
    Format::new(&["dop_v1_"], 3.0, r#"\b(dop_v1_[a-f0-9]{64})"#), // digitalocean-pat
    Format::new(&["dor_v1_"], 0.0, r#"(?i)\b(dor_v1_[a-f0-9]{64})"#), // digitalocean-refresh-token
    Format::new(&["dp.pt."], 2.0, r#"dp\.pt\.(?i)[a-z0-9]{43}"#), // doppler-api-token
    Format::new(&["duffel_"], 2.0, r#"duffel_(?:test|live)_(?i)[a-z0-9_\-=]{43}"#), // duffel-api-token
    Format::new(&["dt0c01."], 4.0, r#"dt0c01\.(?i)[a-z0-9]{24}\.[a-z0-9]{64}"#), // dynatrace-api-token
    Format::new(&["ezak"], 2.0, r#"\bEZAK(?i)[a-z0-9]{54}\b"#), // easypost-api-token
    Format::new(&["eztk"], 2.0, r#"\bEZTK(?i)[a-z0-9]{54}\b"#), // easypost-test-api-token
    Format::new(&["eaam", "eaac"], 4.0, r#"\b(EAA[MC](?i)[a-z0-9]{100,})"#), // facebook-page-access-token
    Format::new(&["flwseck_test"], 2.0, r#"FLWSECK_TEST-(?i)[a-h0-9]{12}"#), // flutterwave-encryption-key
    Format::new(&["flwpubk_test"], 2.0, r#"FLWPUBK_TEST-(?i)[a-h0-9]{32}-X"#), // flutterwave-public-key
    Format::new(&["flwseck_test"], 2.0, r#"FLWSECK_TEST-(?i)[a-h0-9]{32}-X"#), // flutterwave-secret-key
    Format::new(&["fo1_", "fm1", "fm2_"], 4.0, r#"\b((?:fo1_[\w-]{43}|fm1[ar]_[a-zA-Z0-9+\/]{100,}={0,3}|fm2_[a-zA-Z0-9+\/]{100,}={0,3}))"#), // flyio-access-token
    Format::new(&["fio-u-"], 0.0, r#"fio-u-(?i)[a-z0-9\-_=]{64}"#), // frameio-api-token
    Format::new(&["aiza"], 4.0, r#"\b(AIza[\w-]{35})"#), // gcp-api-key
    Format::new(&["ghu_", "ghs_"], 3.0, r#"(?:ghu|ghs)_[0-9a-zA-Z]{36}"#), // github-app-token
    Format::new(&["github_pat_"], 3.0, r#"github_pat_\w{82}"#), // github-fine-grained-pat
    Format::new(&["gho_"], 3.0, r#"gho_[0-9a-zA-Z]{36}"#), // github-oauth
    Format::new(&["ghp_"], 3.0, r#"ghp_[0-9a-zA-Z]{36}"#), // github-pat
    Format::new(&["ghr_"], 3.0, r#"ghr_[0-9a-zA-Z]{36}"#), // github-refresh-token
    Format::new(&["glcbt-"], 3.0, r#"glcbt-[0-9a-zA-Z]{1,5}_[0-9a-zA-Z_-]{20}"#), // gitlab-cicd-job-token
    Format::new(&["gldt-"], 3.0, r#"gldt-[0-9a-zA-Z_\-]{20}"#), // gitlab-deploy-token
    Format::new(&["glffct-"], 3.0, r#"glffct-[0-9a-zA-Z_\-]{20}"#), // gitlab-feature-flag-client-token
    Format::new(&["glft-"], 3.0, r#"glft-[0-9a-zA-Z_\-]{20}"#), // gitlab-feed-token
    Format::new(&["glimt-"], 3.0, r#"glimt-[0-9a-zA-Z_\-]{25}"#), // gitlab-incoming-mail-token
    Format::new(&["glagent-"], 3.0, r#"glagent-[0-9a-zA-Z_\-]{50}"#), // gitlab-kubernetes-agent-token
    Format::new(&["gloas-"], 3.0, r#"gloas-[0-9a-zA-Z_\-]{64}"#), // gitlab-oauth-app-secret
    Format::new(&["glpat-"], 3.0, r#"glpat-[\w-]{20}"#), // gitlab-pat
    Format::new(&["glpat-"], 4.0, r#"\bglpat-[0-9a-zA-Z_-]{27,300}\.[0-9a-z]{2}[0-9a-z]{7}\b"#), // gitlab-pat-routable
    Format::new(&["glptt-"], 3.0, r#"glptt-[0-9a-f]{40}"#), // gitlab-ptt
    Format::new(&["gr1348941"], 3.0, r#"GR1348941[\w-]{20}"#), // gitlab-rrt
    Format::new(&["glrt-"], 3.0, r#"glrt-[0-9a-zA-Z_\-]{20}"#), // gitlab-runner-authentication-token
    Format::new(&["glrt-"], 4.0, r#"\bglrt-t\d_[0-9a-zA-Z_\-]{27,300}\.[0-9a-z]{2}[0-9a-z]{7}\b"#), // gitlab-runner-authentication-token-routable
    Format::new(&["glsoat-"], 3.0, r#"glsoat-[0-9a-zA-Z_\-]{20}"#), // gitlab-scim-token
    Format::new(&["_gitlab_session="], 3.0, r#"_gitlab_session=[0-9a-z]{32}"#), // gitlab-session-cookie
    Format::new(&["eyjrijoi"], 3.0, r#"(?i)\b(eyJrIjoi[A-Za-z0-9]{70,400}={0,3})"#), // grafana-api-key
    Format::new(&["glc_"], 3.0, r#"(?i)\b(glc_[A-Za-z0-9+/]{32,400}={0,3})"#), // grafana-cloud-api-token
    Format::new(&["glsa_"], 3.0, r#"(?i)\b(glsa_[A-Za-z0-9]{32}_[A-Fa-f0-9]{8})"#), // grafana-service-account-token
    Format::new(&["pat.", "sat."], 0.0, r#"(?:pat|sat)\.[a-zA-Z0-9_-]{22}\.[a-zA-Z0-9]{24}\.[a-zA-Z0-9]{20}"#), // harness-api-key
    Format::new(&["atlasv1"], 3.5, r#"(?i)[a-z0-9]{14}\.(?-i:atlasv1)\.[a-z0-9\-_=]{60,70}"#), // hashicorp-tf-api-token
    Format::new(&["hrku-aa"], 4.0, r#"\b((HRKU-AA[0-9a-zA-Z_-]{58}))"#), // heroku-api-key-v2
    Format::new(&["hf_"], 2.0, r#"\b(hf_(?i:[a-z]{34}))"#), // huggingface-access-token
    Format::new(&["api_org_"], 2.0, r#"\b(api_org_(?i:[a-z]{34}))"#), // huggingface-organization-api-token
    Format::new(&["ico-"], 3.0, r#"\b(ico-[a-zA-Z0-9]{32})"#), // infracost-api-token
    Format::new(&["s-s4t2ud-", "s-s4t2af-"], 3.0, r#"\b(s-s4t2(?:ud|af)-(?i)[abcdef0123456789]{64})"#), // intra42-client-secret
    Format::new(&["ey"], 3.0, r#"\b(ey[a-zA-Z0-9]{17,}\.ey[a-zA-Z0-9\/\\_-]{17,}\.(?:[a-zA-Z0-9\/\\_-]{10,}={0,2})?)"#), // jwt
    Format::new(&["zxlk"], 2.0, r#"\bZXlK(?:(?P<alg>aGJHY2lPaU)|(?P<apu>aGNIVWlPaU)|(?P<apv>aGNIWWlPaU)|(?P<aud>aGRXUWlPaU)|(?P<b64>aU5qUWlP)|(?P<crit>amNtbDBJanBi)|(?P<cty>amRIa2lPaU)|(?P<epk>bGNHc2lPbn)|(?P<enc>bGJtTWlPaU)|(?P<jku>cWEzVWlPaU)|(?P<jwk>cWQyc2lPb)|(?P<iss>cGMzTWlPaU)|(?P<iv>cGRpSTZJ)|(?P<kid>cmFXUWlP)|(?P<key_ops>clpYbGZiM0J6SWpwY)|(?P<kty>cmRIa2lPaUp)|(?P<nonce>dWIyNWpaU0k2)|(?P<p2c>d01tTWlP)|(?P<p2s>d01uTWlPaU)|(?P<ppt>d2NIUWlPaU)|(?P<sub>emRXSWlPaU)|(?P<svt>emRuUWlP)|(?P<tag>MFlXY2lPaU)|(?P<typ>MGVYQWlPaUp)|(?P<url>MWNtd2l)|(?P<use>MWMyVWlPaUp)|(?P<ver>MlpYSWlPaU)|(?P<version>MlpYSnphVzl1SWpv)|(?P<x>NElqb2)|(?P<x5c>NE5XTWlP)|(?P<x5t>NE5YUWlPaU)|(?P<x5ts256>NE5YUWpVekkxTmlJNkl)|(?P<x5u>NE5YVWlPaU)|(?P<zip>NmFYQWlPaU))[a-zA-Z0-9\/\\_+\-\r\n]{40,}={0,2}"#), // jwt-base64
    Format::new(&["lin_api_"], 2.0, r#"lin_api_(?i)[a-z0-9]{40}"#), // linear-api-key
    Format::new(&["_mmk"], 4.0, r#"\b([A-Za-z0-9]{6}_[A-Za-z0-9]{29}_mmk)"#), // maxmind-license-key
    Format::new(&["webhook.office.com", "webhookb2", "incomingwebhook"], 0.0, r#"https://[a-z0-9]+\.webhook\.office\.com/webhookb2/[a-z0-9]{8}-([a-z0-9]{4}-){3}[a-z0-9]{12}@[a-z0-9]{8}-([a-z0-9]{4}-){3}[a-z0-9]{12}/IncomingWebhook/[a-z0-9]{32}/[a-z0-9]{8}-([a-z0-9]{4}-){3}[a-z0-9]{12}"#), // microsoft-teams-webhook
    Format::new(&["ntn_"], 4.0, r#"\b(ntn_[0-9]{11}[A-Za-z0-9]{32}[A-Za-z0-9]{3})"#), // notion-api-token
    Format::new(&["npm_"], 2.0, r#"(?i)\b(npm_[a-z0-9]{36})"#), // npm-access-token
    Format::new(&["api-"], 3.0, r#"\b(API-[A-Z0-9]{26})"#), // octopus-deploy-api-key
    Format::new(&["t3blbkfj"], 3.0, r#"\b(sk-(?:proj|svcacct|admin)-(?:[A-Za-z0-9_-]{74}|[A-Za-z0-9_-]{58})T3BlbkFJ(?:[A-Za-z0-9_-]{74}|[A-Za-z0-9_-]{58})\b|sk-[a-zA-Z0-9]{20}T3BlbkFJ[a-zA-Z0-9]{20})"#), // openai-api-key
    Format::new(&["sha256~"], 3.5, r#"\b(sha256~[\w-]{43})(?:[^\w-]|\z)"#), // openshift-user-token
    Format::new(&["pplx-"], 4.0, r#"\b(pplx-[a-zA-Z0-9]{48})(?:[\x60'"\s;]|\\[nr]|$|\b)"#), // perplexity-api-key
    Format::new(&["pscale_tkn_"], 3.0, r#"\b(pscale_tkn_(?i)[\w=\.-]{32,64})"#), // planetscale-api-token
    Format::new(&["pscale_oauth_"], 3.0, r#"\b(pscale_oauth_[\w=\.-]{32,64})"#), // planetscale-oauth-token
    Format::new(&["pscale_pw_"], 3.0, r#"(?i)\b(pscale_pw_(?i)[\w=\.-]{32,64})"#), // planetscale-password
    Format::new(&["pmak-"], 3.0, r#"\b(PMAK-(?i)[a-f0-9]{24}\-[a-f0-9]{34})"#), // postman-api-token
    Format::new(&["pnu_"], 2.0, r#"\b(pnu_[a-zA-Z0-9]{36})"#), // prefect-api-token
    Format::new(&["pul-"], 2.0, r#"\b(pul-[a-f0-9]{40})"#), // pulumi-api-token
    Format::new(&["pypi-ageichlwas5vcmc"], 3.0, r#"pypi-AgEIcHlwaS5vcmc[\w-]{50,1000}"#), // pypi-upload-token
    Format::new(&["rdme_"], 2.0, r#"\b(rdme_[a-z0-9]{70})"#), // readme-api-token
    Format::new(&["rubygems_"], 2.0, r#"\b(rubygems_[a-f0-9]{48})"#), // rubygems-api-token
    Format::new(&["tk-us-"], 2.0, r#"\b(tk-us-[\w-]{48})"#), // scalingo-api-token
    Format::new(&["sg."], 2.0, r#"\b(SG\.(?i)[a-z0-9=_\-\.]{66})"#), // sendgrid-api-token
    Format::new(&["xkeysib-"], 2.0, r#"\b(xkeysib-[a-f0-9]{64}\-(?i)[a-z0-9]{16})"#), // sendinblue-api-token
    Format::new(&["sntrys_eyjpyxqio"], 4.5, r#"\bsntrys_eyJpYXQiO[a-zA-Z0-9+/]{10,200}(?:LCJyZWdpb25fdXJs|InJlZ2lvbl91cmwi|cmVnaW9uX3VybCI6)[a-zA-Z0-9+/]{10,200}={0,2}_[a-zA-Z0-9+/]{43}(?:[^a-zA-Z0-9+/]|\z)"#), // sentry-org-token
    Format::new(&["sntryu_"], 3.5, r#"\b(sntryu_[a-f0-9]{64})"#), // sentry-user-token
    Format::new(&["sm_aat"], 3.0, r#"\b(sm_aat_[a-zA-Z0-9]{16})"#), // settlemint-application-access-token
    Format::new(&["sm_pat"], 3.0, r#"\b(sm_pat_[a-zA-Z0-9]{16})"#), // settlemint-personal-access-token
    Format::new(&["sm_sat"], 3.0, r#"\b(sm_sat_[a-zA-Z0-9]{16})"#), // settlemint-service-access-token
    Format::new(&["shippo_"], 2.0, r#"\b(shippo_(?:live|test)_[a-fA-F0-9]{40})"#), // shippo-api-token
    Format::new(&["shpat_"], 2.0, r#"shpat_[a-fA-F0-9]{32}"#), // shopify-access-token
    Format::new(&["shpca_"], 2.0, r#"shpca_[a-fA-F0-9]{32}"#), // shopify-custom-access-token
    Format::new(&["shppa_"], 2.0, r#"shppa_[a-fA-F0-9]{32}"#), // shopify-private-app-access-token
    Format::new(&["shpss_"], 2.0, r#"shpss_[a-fA-F0-9]{32}"#), // shopify-shared-secret
    Format::new(&["gems.contribsys.com", "enterprise.contribsys.com"], 0.0, r#"(?i)\bhttps?://([a-f0-9]{8}:[a-f0-9]{8})@(?:gems.contribsys.com|enterprise.contribsys.com)(?:[\/|\#|\?|:]|$)"#), // sidekiq-sensitive-url
    Format::new(&["xapp"], 2.0, r#"(?i)xapp-\d-[A-Z0-9]+-\d+-[a-z0-9]+"#), // slack-app-token
    Format::new(&["xoxb"], 3.0, r#"xoxb-[0-9]{10,13}-[0-9]{10,13}[a-zA-Z0-9-]*"#), // slack-bot-token
    Format::new(&["xoxe.xoxb-", "xoxe.xoxp-"], 2.0, r#"(?i)xoxe.xox[bp]-\d-[A-Z0-9]{163,166}"#), // slack-config-access-token
    Format::new(&["xoxe-"], 2.0, r#"(?i)xoxe-\d-[A-Z0-9]{146}"#), // slack-config-refresh-token
    Format::new(&["xoxb"], 2.0, r#"xoxb-[0-9]{8,14}-[a-zA-Z0-9]{18,26}"#), // slack-legacy-bot-token
    Format::new(&["xoxo", "xoxs"], 2.0, r#"xox[os]-\d+-\d+-\d+-[a-fA-F\d]+"#), // slack-legacy-token
    Format::new(&["xoxa", "xoxr"], 2.0, r#"xox[ar]-(?:\d-)?[0-9a-zA-Z]{8,48}"#), // slack-legacy-workspace-token
    Format::new(&["xoxp-", "xoxe-"], 2.0, r#"xox[pe](?:-[0-9]{10,13}){3}-[a-zA-Z0-9-]{28,34}"#), // slack-user-token
    Format::new(&["hooks.slack.com"], 0.0, r#"(?:https?://)?hooks.slack.com/(?:services|workflows|triggers)/[A-Za-z0-9+/]{43,56}"#), // slack-webhook-url
    Format::new(&["sgp_"], 3.0, r#"(?i)\b(\b(sgp_(?:[a-fA-F0-9]{16}|local)_[a-fA-F0-9]{40}|sgp_[a-fA-F0-9]{40}|[a-fA-F0-9]{40})\b)"#), // sourcegraph-access-token
    Format::new(&["sq0atp-", "eaaa"], 2.0, r#"\b((?:EAAA|sq0atp-)[\w-]{22,60})"#), // square-access-token
    Format::new(&["sk_test", "sk_live", "sk_prod", "rk_test", "rk_live", "rk_prod"], 2.0, r#"\b((?:sk|rk)_(?:test|live|prod)_[a-zA-Z0-9]{10,99})"#), // stripe-access-token
    Format::new(&["sk"], 3.0, r#"SK[0-9a-fA-F]{32}"#), // twilio-api-key
    Format::new(&["hvb."], 4.0, r#"\b(hvb\.[\w-]{138,300})"#), // vault-batch-token
    Format::new(&["hvs.", "s."], 3.5, r#"\b((?:hvs\.[\w-]{90,120}|s\.(?i:[a-z0-9]{24})))"#), // vault-service-token
];
