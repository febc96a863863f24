package validate

import (
	"encoding/json"

	corev1 "k8s.io/api/core/v1"
)

// dataKeys checks the keys of a ConfigMap or a Secret, and returns the size of the values.
func dataKeys[Value string | []byte](f *field, data map[string]Value) (size int) {
	for _, key := range sortedKeys(data) {
		size += len(data[key])
		if !dataKey.accepts(key) && known(key) {
			f.child(key).refuse("has the key %q; a key is %s", key, dataKey.rule)
		}
	}
	return size
}

func configMap(f *field, c *corev1.ConfigMap) {
	size := dataKeys(f.child("data"), c.Data) + dataKeys(f.child("binaryData"), c.BinaryData)
	largest := "data"
	if len(c.Data) == 0 {
		largest = "binaryData"
	}
	atMostBytes(f.child(largest), size, corev1.MaxSecretSize)
	for _, key := range sortedKeys(c.BinaryData) {
		if _, repeated := c.Data[key]; repeated {
			f.child("binaryData").child(key).refuse("is in data too; keep one of them")
		}
	}
}

// secretData returns a Secret's data as it is stored, with stringData written over it.
func secretData(s *corev1.Secret) map[string][]byte {
	data := make(map[string][]byte, len(s.Data)+len(s.StringData))
	for key, value := range s.Data {
		data[key] = value
	}
	for key, value := range s.StringData {
		data[key] = []byte(value)
	}
	return data
}

// secret never puts a value in a message.
func secret(f *field, s *corev1.Secret) {
	dataKeys(f.child("data"), s.Data)
	dataKeys(f.child("stringData"), s.StringData)
	data, size := secretData(s), 0
	for _, value := range data {
		size += len(value)
	}
	written := f.child("data")
	if len(s.Data) == 0 && len(s.StringData) > 0 {
		written = f.child("stringData")
	}
	atMostBytes(written, size, corev1.MaxSecretSize)
	if !known(sortedKeys(data)...) {
		return
	}
	has := func(key string) bool {
		_, found := data[key]
		return found
	}
	needs := func(key string, satisfied bool) {
		if !satisfied {
			written.child(key).conflict("is missing or empty, but a Secret of type %s needs it", s.Type)
		}
	}
	switch s.Type {
	case corev1.SecretTypeServiceAccountToken:
		if s.Annotations[corev1.ServiceAccountNameKey] == "" && known(sortedKeys(s.Annotations)...) {
			f.child("type").refuse("is %s, which needs the annotation %s", s.Type, corev1.ServiceAccountNameKey)
		}
	case corev1.SecretTypeDockercfg, corev1.SecretTypeDockerConfigJson:
		key := corev1.DockerConfigJsonKey
		if s.Type == corev1.SecretTypeDockercfg {
			key = corev1.DockerConfigKey
		}
		needs(key, len(data[key]) > 0)
		registryLogins(f, s, key, data[key])
	case corev1.SecretTypeBasicAuth:
		needs(corev1.BasicAuthPasswordKey, has(corev1.BasicAuthUsernameKey) || has(corev1.BasicAuthPasswordKey))
	case corev1.SecretTypeSSHAuth:
		needs(corev1.SSHAuthPrivateKey, len(data[corev1.SSHAuthPrivateKey]) > 0)
	case corev1.SecretTypeTLS:
		needs(corev1.TLSCertKey, has(corev1.TLSCertKey))
		needs(corev1.TLSPrivateKeyKey, has(corev1.TLSPrivateKeyKey))
	}
}

func registryLogins(f *field, s *corev1.Secret, key string, value []byte) {
	var fields map[string]json.RawMessage
	if len(value) == 0 || json.Unmarshal(value, &fields) == nil || !knownText(string(value)) {
		return
	}
	holder := "data"
	if _, asText := s.StringData[key]; asText {
		holder = "stringData"
	}
	f.child(holder).child(key).refuse("is not a JSON object, which a Secret of type %s needs", s.Type)
}
