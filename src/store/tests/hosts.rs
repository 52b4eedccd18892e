//! PostgreSQL as it is rented: behind TLS, a pooler, or in one schema of a shared database.

use std::{fs, net::TcpListener, process::Command};

use super::*;

/// A key and a certificate, made by the arguments that PostgreSQL's manual gives.
fn certify(site: &Site, name: &str, subject: &str, issuer: Option<&str>, more: &str) {
    let issuer = issuer.map(|it| format!("-CA {it}.crt -CAkey {it}.key -addext basicConstraints=CA:FALSE"));
    let request = format!(
        "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout {name}.key -out {name}.crt \
         -subj /CN={subject} {} {more}",
        issuer.unwrap_or_default()
    );
    let made = Command::new("openssl").args(request.split_whitespace()).current_dir(&site.folder).output().unwrap();
    assert!(made.status.success(), "{made:?}");
}

fn serve(site: &Site, settings: &str, rule: &str) -> server::Postgres {
    let files = ["server.key", "server.crt", "root.crt"].map(|name| (name, fs::read(site.path(name)).unwrap()));
    let rule = ("pg_hba.conf", rule.as_bytes().to_vec());
    server::Postgres::start_with(&format!("ssl = on\n{settings}"), &[&files[..], &[rule]].concat())
}

fn reach(server: &server::Postgres, host: &str, options: &str) -> Result<(), String> {
    let url = format!("{}?{options}", server.url().replace("127.0.0.1", host));
    plan(&url, &world("")).map(drop).map_err(|error| error.to_string())
}

const ONLY_TLS: &str = "hostssl all all 127.0.0.1/32 scram-sha-256";

#[test]
#[ignore = "needs PostgreSQL"]
fn a_self_signed_certificate_is_taken_as_psql_takes_it() {
    let site = Site::sqlite();
    certify(&site, "server", "localhost", None, "");
    certify(&site, "root", "localhost", None, "");
    fs::copy(site.path("server.crt"), site.path("our root+1.crt")).unwrap();
    let ours = format!("sslrootcert={}", site.path("our%20root+1.crt").display());
    let other = format!("sslrootcert={}", site.path("root.crt").display());
    for settings in ["", "ssl_max_protocol_version = 'TLSv1.2'"] {
        let server = serve(&site, settings, ONLY_TLS);
        let taken = ["", "sslmode=allow", "ssl=true&gssencmode=disable", "sslmode=require&channel_binding=require"];
        for options in taken.into_iter().chain([&*format!("sslmode=verify-ca&{ours}")]) {
            assert_eq!(reach(&server, "127.0.0.1", options), Ok(()), "{options} {settings}");
        }
        assert_eq!(reach(&server, "localhost", &format!("sslmode=verify-full&{ours}")), Ok(()));
        for options in [format!("sslmode=verify-full&{ours}"), "sslmode=verify-full".into(), other.clone()] {
            assert_says(reach(&server, "127.0.0.1", &options).unwrap_err(), &["certificate"]);
        }
        assert_says(reach(&server, "127.0.0.1", "sslmode=disable").unwrap_err(), &["no encryption"]);
        assert_says(reach(&server, "127.0.0.1", "sslmode=always").unwrap_err(), &["`sslmode` must be"]);
    }
}

#[test]
#[ignore = "needs PostgreSQL"]
fn an_authority_vouches_for_both_ends() {
    let site = Site::sqlite();
    certify(&site, "root", "authority", None, "");
    certify(&site, "server", "localhost", Some("root"), "-addext subjectAltName=IP:127.0.0.1");
    certify(&site, "client", "dormouse", Some("root"), "");
    let server = serve(&site, "ssl_ca_file = 'root.crt'", "hostssl all all 127.0.0.1/32 cert");
    let [root, certificate, key] =
        ["root.crt", "client.crt", "client.key"].map(|it| site.path(it).display().to_string());
    let checked = format!("sslmode=verify-full&sslrootcert={root}");
    let signed = format!("{checked}&sslcert={certificate}&sslkey={key}");
    assert_eq!(reach(&server, "127.0.0.1", &signed), Ok(()));
    assert_says(reach(&server, "localhost", &signed).unwrap_err(), &["not valid for name"]);
    assert_says(reach(&server, "127.0.0.1", &checked).unwrap_err(), &["client certificate"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn each_schema_holds_a_world_of_its_own() {
    let (site, content) = (Site::postgres(), world(SIGN));
    let open = |options: &str| Store::open(&format!("{}?{options}", site.url), &content, NEVER);
    assert_says(plan(&format!("{}?schema=My%20Game", site.url), &content).unwrap().concat(), &["Create the table"]);
    let [first, second] = ["schema=My%20Game", "schema=staging"].map(|options| open(options).unwrap());
    spawn(&first, "sign", json!({}));
    assert_eq!([field(&first).await, field(&second).await], [json!([["sign", null]]), json!([])]);
    assert_eq!(site.sql("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'"), json!([[0]]));
    assert_says(open("options=-csearch_path%3Dstaging").err().unwrap(), &["another Dormouse server"]);
    assert_says(open("options=-csearch_path%3Dmissing").err().unwrap(), &["`schema=NAME`"]);
}

#[cfg(unix)]
#[tokio::test]
#[ignore = "needs PostgreSQL and PgBouncer"]
async fn a_pooler_is_refused_unless_it_keeps_sessions() {
    struct Pooler(std::process::Child);
    impl Drop for Pooler {
        fn drop(&mut self) {
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }

    let site = Site::postgres();
    let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let (direct, password) = (site.server.as_ref().unwrap().port, server::PASSWORD);
    let target = format!("host=127.0.0.1 port={direct} dbname=postgres user=dormouse password={password}");
    let as_root = Command::new("id").arg("-u").output().unwrap().stdout == b"0\n";
    let settings = format!(
        "[databases]\nshared = {target} pool_mode=transaction\nwarm = {target} pool_mode=transaction min_pool_size=3\n\
         own = {target} pool_mode=session\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\n\
         unix_socket_dir =\nauth_type = any\n{}",
        if as_root { "user = nobody" } else { "" }
    );
    fs::write(site.path("pooler.ini"), settings).unwrap();
    let _pooler = Pooler(Command::new("pgbouncer").arg("-q").arg(site.path("pooler.ini")).spawn().unwrap());
    eventually("the pooler listens", || std::net::TcpStream::connect(("127.0.0.1", port)).is_ok()).await;
    let open = |name| Store::open(&format!("postgres://dormouse@127.0.0.1:{port}/{name}"), &world(""), NEVER);
    for name in ["shared", "warm", "warm"] {
        assert_says(open(name).err().unwrap(), &["pooler in transaction mode"]);
    }
    open("own").unwrap().close().await.unwrap();
}
