package validate

import (
	"math"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation"
	fieldpath "k8s.io/apimachinery/pkg/util/validation/field"
)

// A format is a kind of string.
type format struct {
	// rule completes "must be".
	rule string
	// complaints is one of apimachinery's validators. Only the number of its messages is used.
	complaints func(string) []string
}

func (form format) accepts(value string) bool { return len(form.complaints(value)) == 0 }

const (
	labelRule     = "at most 63 letters, digits, '-', '_' and '.', with a letter or digit at each end"
	subdomainRule = "at most 253 lower-case letters, digits, '-' and '.', with a letter or digit at each end and around each '.'"
)

var (
	dnsLabel = format{"at most 63 lower-case letters, digits and '-', with a letter or digit at each end", validation.IsDNS1123Label}
	// rfc1035Label is a dnsLabel that starts with a letter.
	rfc1035Label = format{
		"at most 63 lower-case letters, digits and '-', with a letter first and a letter or digit last", validation.IsDNS1035Label,
	}
	dnsSubdomain  = format{subdomainRule, validation.IsDNS1123Subdomain}
	qualifiedName = format{"an optional DNS prefix and '/', then " + labelRule, content.IsLabelKey}
	pathSegment   = format{"a name without '/' or '%', other than . and ..", content.IsPathSegmentName}
	dataKey       = format{"at most 253 letters, digits, '-', '_' and '.', not starting with '..'", validation.IsConfigMapKey}
	prefixedPath  = format{"a domain, '/' and a path, such as example.com/controller", isPrefixedPath}
	driverName    = format{"a DNS name of at most 63 characters, such as ebs.csi.aws.com", isDriverName}
)

func isPrefixedPath(value string) []string {
	return details(validation.IsDomainPrefixedPath(nil, value))
}

func isDriverName(value string) []string {
	if len(value) > validation.DNS1123LabelMaxLength {
		return []string{"too long"}
	}
	return validation.IsDNS1123Subdomain(strings.ToLower(value))
}

func details(errs fieldpath.ErrorList) []string {
	messages := make([]string, len(errs))
	for i, err := range errs {
		messages[i] = err.Detail
	}
	return messages
}

// defaultRelease is the release name that a chart is rendered with when nobody has given one.
const defaultRelease = "release-name"

// required checks a string that must be there.
func required[T ~string](f *field, value T, form format) {
	present(f, value)
	optional(f, value, form)
}

// optional checks a string that may be empty.
func optional[T ~string](f *field, value T, form format) {
	text := string(value)
	if text == "" || form.accepts(text) || !known(text) {
		return
	}
	if shorter := withShortestRelease(text); shorter != text && form.accepts(shorter) {
		f.warn("is %q, which is too long unless the release has a shorter name; it must be %s", text, form.rule)
		return
	}
	f.refuse("is %q, but must be %s", text, form.rule)
}

func withShortestRelease(name string) string { return strings.ReplaceAll(name, defaultRelease, "r") }

// requiredIfSet checks an optional field of f that must not be empty if it is there.
func requiredIfSet[T ~string](f *field, key string, value *T, form format) {
	switch {
	case value == nil:
	case *value == "":
		f.child(key).refuse("is empty; give it a value, or remove it")
	default:
		optional(f.child(key), *value, form)
	}
}

// shortName refuses a name that is valid in itself, but too long for the names or labels that are made from it.
func shortName(f *field, name string, most int, reason string) {
	switch {
	case len(name) <= most || !known(name):
	case len(withShortestRelease(name)) <= most:
		f.warn("has %d characters, unless the release has a shorter name, but may have at most %d, since %s", len(name), most, reason)
	default:
		f.refuse("has %d characters, but may have at most %d, since %s", len(name), most, reason)
	}
}

func portNumber(f *field, port *int32) { between(f, port, 1, math.MaxUint16) }

func portName(f *field, name string) {
	if name == "" || !known(name) {
		return
	}
	reasons := validation.IsValidPortName(name)
	switch {
	case len(reasons) == 0:
	case strings.Trim(name, "0123456789") == "":
		f.refuse("is %q, which is read as the name of a port; write a number without quotes", name)
	default:
		f.refuse("is %q, but the name of a port %s", name, reasons[0])
	}
}

func portNumberOrName(f *field, port *intstr.IntOrString) {
	switch {
	case port.IntVal == 0 && port.StrVal == "":
		f.refuse("is missing or 0; give the number or the name of a port")
	case port.Type == intstr.Int:
		portNumber(f, &port.IntVal)
	default:
		portName(f, port.StrVal)
	}
}

func noParentSteps(f *field, value string) {
	if strings.Contains(value, "..") && slices.Contains(strings.Split(value, "/"), "..") {
		f.refuse("is %q, but must not have '..' in it", value)
	}
}

func relativePath(f *field, value string) {
	if path.IsAbs(value) {
		f.refuse("is %q, but must be a relative path", value)
	}
	noParentSteps(f, value)
}

// fileInVolume checks the path of a file that the kubelet writes. It keeps the names that start with '..' for itself.
func fileInVolume(f *field, value string) {
	present(f, value)
	if strings.HasPrefix(value, "..") {
		f.refuse("is %q, but must not start with '..'", value)
		return
	}
	relativePath(f, value)
}
