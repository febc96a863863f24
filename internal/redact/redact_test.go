package redact

import "testing"

func TestURLs(t *testing.T) {
	for text, want := range map[string]string{
		"https://user:secret@a.example/charts":                   "https://a.example/charts",
		"see oci://secret@a.example/b@sha256:ab and more":        "see oci://a.example/b@sha256:ab and more",
		"https://user:se@cret@a.example":                         "https://a.example",
		`Get "https://a.example/b?sig=secret&ref=v1": it failed`: `Get "https://a.example/b?sig=...&ref=v1": it failed`,
		"ssh://git@a.example/b?ref=main":                         "ssh://git@a.example/b?ref=main",
		"is it a=b? mail a@b.example":                            "is it a=b? mail a@b.example",
	} {
		if got := URLs(text); got != want {
			t.Errorf("URLs(%q) = %q, want %q", text, got, want)
		}
	}
}
