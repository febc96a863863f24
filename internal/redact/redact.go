// Package redact takes the credentials out of URLs, so that they can be printed and stored.
package redact

import (
	"regexp"
	"sync"
)

var (
	// A password that is not escaped may hold an @, so the user information runs to the last one before the path.
	userInformation = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b((?:https?|oci)://)[^/\s]*@`) })
	// Tokens and signatures travel in queries under many names, so only the values of these few are known to be harmless.
	harmless  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[?&](ref|version|timeout|submodules|raw)=`) })
	query     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b(?:https?|oci)://[^\s?"]*\?[^\s"]*`) })
	parameter = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`([?&][^=&?]*=)[^&]+`) })
)

// URLs returns text in which no web address has a user name, a password, or a query value that could be a token.
func URLs(text string) string {
	text = userInformation().ReplaceAllString(text, "$1")
	return query().ReplaceAllStringFunc(text, func(address string) string {
		return parameter().ReplaceAllStringFunc(address, func(pair string) string {
			if harmless().MatchString(pair) {
				return pair
			}
			return parameter().ReplaceAllString(pair, "${1}...")
		})
	})
}
