package validate

import (
	"fmt"
	"slices"
	"strings"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/util/validation"
	netutils "k8s.io/utils/net"
)

var hostName = format{
	"a host name in lower case, with no scheme, port or path, and with a wildcard only as its whole first label",
	func(host string) []string {
		if strings.Contains(host, "*") {
			return validation.IsWildcardDNS1123Subdomain(host)
		}
		return validation.IsDNS1123Subdomain(host)
	},
}

func ingress(root *field, i *networkingv1.Ingress) {
	const classAnnotation = "kubernetes.io/ingress.class"
	f, spec := root.child("spec"), &i.Spec
	if len(spec.Rules) == 0 && spec.DefaultBackend == nil {
		f.child("rules").refuse("is missing or empty, and there is no defaultBackend")
	}
	requiredIfSet(f, "ingressClassName", spec.IngressClassName, dnsSubdomain)
	class, annotated := i.Annotations[classAnnotation]
	if annotated && spec.IngressClassName != nil && class != *spec.IngressClassName && known(class, *spec.IngressClassName) {
		message := fmt.Sprintf("is %q, but ingressClassName is %q; remove the annotation", class, *spec.IngressClassName)
		root.child("metadata").child("annotations").child(classAnnotation).report(Problem{Message: message, OnlyOnCreation: true})
	}
	ifSet(f, "defaultBackend", spec.DefaultBackend, ingressBackend)
	each(f.child("rules"), spec.Rules, func(at *field, rule *networkingv1.IngressRule) {
		if netutils.ParseIPSloppy(rule.Host) != nil {
			at.child("host").refuse("is %s, but must be a name and not an IP address", rule.Host)
		} else {
			optional(at.child("host"), rule.Host, hostName)
		}
		if rule.HTTP != nil {
			notEmpty(at.child("http").child("paths"), rule.HTTP.Paths)
			each(at.child("http").child("paths"), rule.HTTP.Paths, ingressPath)
		}
	})
	each(f.child("tls"), spec.TLS, func(at *field, tls *networkingv1.IngressTLS) {
		each(at.child("hosts"), tls.Hosts, func(at *field, host *string) { required(at, *host, hostName) })
		optional(at.child("secretName"), tls.SecretName, dnsSubdomain)
	})
}

func ingressPath(f *field, p *networkingv1.HTTPIngressPath) {
	var pathType networkingv1.PathType
	if p.PathType != nil {
		pathType = *p.PathType
	}
	enum(f.child("pathType"), pathType)
	ingressBackend(f.child("backend"), &p.Backend)
	literal := pathType == networkingv1.PathTypeExact || pathType == networkingv1.PathTypePrefix
	has := func(part string) bool { return strings.Contains(p.Path, part) }
	switch {
	case !known(p.Path) || p.Path == "" && !literal:
	case !strings.HasPrefix(p.Path, "/"):
		f.child("path").refuse("is %q, but must start with '/'", p.Path)
	case !literal:
	case slices.ContainsFunc([]string{"//", "/./", "/../", "%2f", "%2F"}, has) || strings.HasSuffix(p.Path, "/.") ||
		strings.HasSuffix(p.Path, "/.."):
		f.child("path").refuse("is %q, but with pathType: %s it must have no empty, '.' or '..' segment, and no %%2F", p.Path, pathType)
	}
}

func ingressBackend(f *field, backend *networkingv1.IngressBackend) {
	exactlyOne(f, backend, "service", "resource")
	if ref := backend.Resource; ref != nil {
		typedReference(f.child("resource"), ref.APIGroup, ref.Kind, ref.Name)
	}
	ifSet(f, "service", backend.Service, func(at *field, s *networkingv1.IngressServiceBackend) {
		required(at.child("name"), s.Name, serviceName(at.version))
		port := at.child("port")
		exactlyOne(port, &s.Port, "name", "number")
		portName(port.child("name"), s.Port.Name)
		if s.Port.Number != 0 {
			portNumber(port.child("number"), &s.Port.Number)
		}
	})
}

func typedReference(f *field, group *string, kind, name string) {
	requiredIfSet(f, "apiGroup", group, dnsSubdomain)
	required(f.child("kind"), kind, pathSegment)
	required(f.child("name"), name, pathSegment)
}

func ingressClass(f *field, spec *networkingv1.IngressClassSpec) {
	const longestController = 250
	required(f.child("controller"), spec.Controller, prefixedPath)
	atMostBytes(f.child("controller"), len(spec.Controller), longestController)
	ifSet(f, "parameters", spec.Parameters, func(at *field, ref *networkingv1.IngressClassParametersReference) {
		typedReference(at, ref.APIGroup, ref.Kind, ref.Name)
		oneOf(at.child("scope"), *ref.Scope, "Cluster", "Namespace")
		switch *ref.Scope {
		case networkingv1.IngressClassParametersReferenceScopeNamespace:
			require(at, ref, "namespace")
			requiredIfSet(at, "namespace", ref.Namespace, dnsLabel)
		case networkingv1.IngressClassParametersReferenceScopeCluster:
			forbid(at, ref, "without scope: Namespace", "namespace")
		}
	})
}
