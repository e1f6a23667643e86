import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;

/** Copies this JDK's trust store, adding a PEM file's certificates. keytool would take one run for each. */
class TrustStore {
    public static void main(String[] arguments) throws Exception {
        var password = "changeit".toCharArray();
        var store = KeyStore.getInstance(new File(System.getProperty("java.home"), "lib/security/cacerts"), password);
        try (var pem = new FileInputStream(arguments[0]); var copy = new FileOutputStream(arguments[1])) {
            for (var certificate : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("system-" + store.size(), certificate);
            }
            store.store(copy, password);
        }
    }
}
