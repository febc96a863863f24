package template

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// Time, chance and key generation give fixed, well-formed values, so that a chart renders the same way each time.

func now() time.Time { return time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC) }

func fixedFunctions() map[string]any {
	durationRound, _ := sprig.GenericFuncMap()["durationRound"].(func(any) string)
	parseDate := func(layout, text string) (time.Time, error) { return time.ParseInLocation(layout, text, time.UTC) }
	return map[string]any{
		"now":            now,
		"ago":            func(date any) string { return now().Sub(asTime(date)).Round(time.Second).String() },
		"date":           func(layout string, date any) string { return dateInZone(layout, date, "UTC") },
		"dateInZone":     dateInZone,
		"date_in_zone":   dateInZone,
		"htmlDate":       func(date any) string { return dateInZone(time.DateOnly, date, "UTC") },
		"htmlDateInZone": func(date any, zone string) string { return dateInZone(time.DateOnly, date, zone) },
		"mustToDate":     parseDate,
		"toDate": func(layout, text string) time.Time {
			date, _ := parseDate(layout, text)
			return date
		},
		"durationRound": func(duration any) string {
			if date, ok := duration.(time.Time); ok {
				duration = int64(now().Sub(date))
			}
			return durationRound(duration)
		},

		"shuffle":    func(text string) string { return text },
		"bcrypt":     bcrypt,
		"htpasswd":   func(user, password string) string { return user + ":" + bcrypt(password) },
		"encryptAES": encryptAES,

		"genPrivateKey":            func(string) string { return fixedCertificate().Key },
		"genCA":                    func(string, int) certificate { return fixedCertificate() },
		"genCAWithKey":             func(string, int, string) certificate { return fixedCertificate() },
		"genSelfSignedCert":        func(string, []any, []any, int) certificate { return fixedCertificate() },
		"genSelfSignedCertWithKey": func(string, []any, []any, int, string) certificate { return fixedCertificate() },
		"genSignedCert":            func(string, []any, []any, int, any) certificate { return fixedCertificate() },
		"genSignedCertWithKey":     func(string, []any, []any, int, any, string) certificate { return fixedCertificate() },
	}
}

func asTime(date any) time.Time {
	if t, ok := date.(time.Time); ok {
		return t
	}
	if seconds, ok := integer(date); ok {
		return time.Unix(seconds, 0)
	}
	return now()
}

func dateInZone(layout string, date any, zone string) string {
	location, err := time.LoadLocation(zone)
	if err != nil || zone == "Local" {
		location = time.UTC
	}
	return asTime(date).In(location).Format(layout)
}

// bcrypt returns something of the form of a hash, which differs as the password does.
func bcrypt(password string) string {
	digest := sha256.Sum256([]byte(password))
	return fmt.Sprintf("$2a$10$%.53s", fmt.Sprintf("%x", digest))
}

// encryptAES gives text that Sprig's decryptAES turns back into plaintext. That function expects base64 of an
// initialisation vector followed by AES-256-CBC blocks with PKCS #7 padding, under the password cut or zero-filled to
// 32 bytes. The vector here is all zeros, so that the result is the same on every render.
func encryptAES(password, plaintext string) string {
	if plaintext == "" {
		return ""
	}
	key := []byte(password + strings.Repeat("\x00", 32))[:32]
	aes256, _ := aes.NewCipher(key) // only a key of another length fails
	var vector [aes.BlockSize]byte
	blocks := padToBlocks(plaintext)
	cipher.NewCBCEncrypter(aes256, vector[:]).CryptBlocks(blocks, blocks)
	return base64.StdEncoding.EncodeToString(append(vector[:], blocks...))
}

// padToBlocks pads text as RFC 5652, section 6.3, does: with between 1 and 16 bytes that each hold their own count.
func padToBlocks(text string) []byte {
	size := (len(text)/aes.BlockSize + 1) * aes.BlockSize
	blocks := bytes.Repeat([]byte{byte(size - len(text))}, size)
	copy(blocks, text)
	return blocks
}

type certificate struct{ Cert, Key string }

// fixedCertificate is self-signed with Ed25519, whose keys and signatures need no randomness and next to no time.
var fixedCertificate = sync.OnceValue(func() certificate {
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	subject := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: "speclint placeholder"},
		NotBefore: now(), NotAfter: now().AddDate(100, 0, 0),
		IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign | x509.KeyUsageDigitalSignature,
	}
	cert, _ := x509.CreateCertificate(nil, subject, subject, key.Public(), key) // neither can fail on this input
	private, _ := x509.MarshalPKCS8PrivateKey(key)
	return certificate{
		Cert: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})),
		Key:  string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})),
	}
})

func randomNatives() map[string]*function {
	const lower, digits = "abcdefghijklmnopqrstuvwxyz", "0123456789"
	letters := lower + strings.ToUpper(lower)
	drawing := func(alphabet string, encode func([]byte) string) *function {
		return native(1, 1, func(r *run, args []trace.Value) trace.Value {
			return trace.Value{Data: encode(r.draw(r.int(args[0]), alphabet))}
		})
	}
	asText := func(drawn []byte) string { return string(drawn) }
	return map[string]*function{
		"randAlpha":    drawing(letters, asText),
		"randAlphaNum": drawing(letters+digits, asText),
		"randAscii":    drawing(letters+digits, asText),
		"randNumeric":  drawing(digits, asText),
		"randBytes":    drawing(letters+digits, base64.StdEncoding.EncodeToString),
		"randInt": native(2, 2, func(r *run, args []trace.Value) trace.Value {
			least := r.int(args[0])
			return trace.Value{Data: least + r.generator().IntN(r.int(args[1])-least)}
		}),
		"uuidv4": native(0, 0, func(r *run, _ []trace.Value) trace.Value {
			x := r.draw(30, digits+"abcdef")
			return trace.Value{Data: fmt.Sprintf("%s-%s-4%s-8%s-%s", x[:8], x[8:12], x[12:15], x[15:18], x[18:])}
		}),
	}
}

// draw picks characters. The first is from the start of the alphabet, so that YAML does not read a name as a number.
func (r *run) draw(count int, alphabet string) []byte {
	r.produce(max(0, count))
	r.spend(max(0, count) / 16)
	drawn := make([]byte, max(0, count))
	for i := range drawn {
		if i == 0 {
			drawn[i] = alphabet[1]
		} else {
			drawn[i] = alphabet[r.generator().IntN(len(alphabet))]
		}
	}
	return drawn
}

func (r *run) generator() *rand.Rand {
	if r.random == nil {
		r.random = rand.New(rand.NewChaCha8(sha256.Sum256([]byte(r.fileName))))
	}
	return r.random
}
