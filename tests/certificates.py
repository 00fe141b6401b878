import datetime
import ssl

from cryptography import x509
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def self_signed(folder, subject):
    """A file with a key and its certificate for `subject`, and a server's context that uses it."""
    key, name = Ed25519PrivateKey.generate(), x509.Name.from_rfc4514_string("CN=mock")
    now, day = datetime.datetime.now(), datetime.timedelta(days=1)
    names = x509.SubjectAlternativeName([subject])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    (path := folder / "server.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
        + builder.add_extension(names, critical=False).sign(key, None).public_bytes(pem)
    )
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return path, context
