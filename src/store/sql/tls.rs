//! TLS to PostgreSQL. As with `psql`, the certificate is checked only as far as the URL asks.

use std::{error::Error as _, io, sync::Arc};

use tokio_postgres_rustls::MakeRustlsConnect;
use tokio_rustls::rustls::{
    self, CertificateError, ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme,
    client::{
        danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier},
        verify_server_cert_signed_by_trust_anchor, verify_server_name,
    },
    crypto::{self, WebPkiSupportedAlgorithms},
    pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime, pem::PemObject},
    server::ParsedCertificate,
};
use x509_cert::{
    Certificate,
    der::{
        Decode, Encode,
        oid::db::{rfc4519::COMMON_NAME, rfc5280::ID_CE_SUBJECT_ALT_NAME},
    },
};

use crate::store::error::{Error, Result};

/// What a URL says of certificates. The paths are of PEM files.
#[derive(Default)]
pub struct Certificates {
    pub check_issuer: bool,
    pub check_name: bool,
    /// In place of the system's authorities.
    pub roots: Option<String>,
    pub client: Option<String>,
    pub client_key: Option<String>,
}

impl Certificates {
    pub fn connector(&self) -> Result<MakeRustlsConnect> {
        #[allow(deprecated, reason = "it lacks only post-quantum key exchange, and NATS is built with it too")]
        let provider = crypto::ring::default_provider();
        let (trusted, check_name) = match self.roots.as_deref() {
            None if !self.check_issuer => (None, false),
            // Anyone can get a certificate from a public authority, so that alone proves nothing.
            None | Some("system") => (Some(rustls_native_certs::load_native_certs().certs), true),
            Some(path) => (Some(read("sslrootcert", path)?), self.check_name),
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(trusted.iter().flatten().cloned());
        let verifier = Verifier { algorithms: provider.signature_verification_algorithms, trusted, roots, check_name };
        let builder = ClientConfig::builder_with_provider(provider.into());
        let builder = builder.with_safe_default_protocol_versions().map_err(Error::failed)?;
        let builder = builder.dangerous().with_custom_certificate_verifier(Arc::new(verifier));
        let mut config = match (&self.client, &self.client_key) {
            (None, None) => builder.with_no_client_auth(),
            (Some(certificate), Some(path)) => {
                let key = PrivateKeyDer::from_pem_file(path);
                let key = key.map_err(|error| Error::failed(format!("sslkey {path}: {error}")))?;
                builder.with_client_auth_cert(read("sslcert", certificate)?, key).map_err(Error::failed)?
            }
            _ => return Err(Error::failed("`sslcert` and `sslkey` must be given together")),
        };
        // `sslnegotiation=direct` needs it.
        config.alpn_protocols = vec![b"postgresql".into()];
        Ok(MakeRustlsConnect::new(config))
    }
}

fn read(option: &str, path: &str) -> Result<Vec<CertificateDer<'static>>> {
    match CertificateDer::pem_file_iter(path).and_then(Iterator::collect::<Result<Vec<_>, _>>) {
        Ok(none) if none.is_empty() => Err(Error::failed(format!("{option} {path}: it holds no PEM certificate"))),
        outcome => outcome.map_err(|error| Error::failed(format!("{option} {path}: {error}"))),
    }
}

/// The fault in the handshake, if that is why a connection failed.
pub fn fault(error: &postgres::Error) -> Option<&rustls::Error> {
    error.source()?.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref()
}

/// Takes what `psql` takes and browsers do not: a self-signed certificate, and a host that only its subject names.
#[derive(Debug)]
struct Verifier {
    algorithms: WebPkiSupportedAlgorithms,
    /// With none, any certificate will do.
    trusted: Option<Vec<CertificateDer<'static>>>,
    roots: RootCertStore,
    check_name: bool,
}

fn decode(certificate: &CertificateDer) -> Result<Certificate, CertificateError> {
    Certificate::from_der(certificate).map_err(|_| CertificateError::BadEncoding)
}

impl ServerCertVerifier for Verifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer,
        chain: &[CertificateDer],
        host: &ServerName,
        _: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let Some(trusted) = &self.trusted else { return Ok(ServerCertVerified::assertion()) };
        let fields = decode(certificate)?.tbs_certificate;
        if trusted.contains(certificate) {
            let [from, until] = [fields.validity.not_before, fields.validity.not_after].map(|at| at.to_unix_duration());
            if !(from.as_secs()..=until.as_secs()).contains(&now.as_secs()) {
                return Err(CertificateError::Expired.into());
            }
        } else {
            let parsed = ParsedCertificate::try_from(certificate)?;
            verify_server_cert_signed_by_trust_anchor(&parsed, &self.roots, chain, now, self.algorithms.all)?;
        }
        if self.check_name {
            let has_names = fields.extensions.iter().flatten().any(|it| it.extn_id == ID_CE_SUBJECT_ALT_NAME);
            let mut subject = fields.subject.0.iter().flat_map(|part| part.0.iter()).filter(|it| it.oid == COMMON_NAME);
            if has_names || !subject.any(|name| name.value.value().eq_ignore_ascii_case(host.to_str().as_bytes())) {
                verify_server_name(&ParsedCertificate::try_from(certificate)?, host)?;
            }
        }
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    /// By the key alone, since `openssl x509 -req` makes certificates of version 1, which rustls does not read.
    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        let key = decode(certificate)?.tbs_certificate.subject_public_key_info.to_der();
        let key = key.map_err(|_| CertificateError::BadEncoding)?;
        crypto::verify_tls13_signature_with_raw_key(message, &key.into(), signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
