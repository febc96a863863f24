package release

import (
	"cmp"
	"slices"
	"strings"

	"github.com/speclint/speclint/internal/crd"
	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/render/manifest"
)

// A need is an object without which another cannot be created, or its pods cannot start.
type need struct {
	// kind, namespace and name are those of the needed object. A CustomResourceDefinition is named as Kind.group.
	kind, namespace, name string
	// path is the field that names it.
	path manifest.Path
}

func (n need) key() identity { return identity{kind: n.kind, namespace: n.namespace, name: n.name} }

// needsOf returns what an object needs. It leaves out what a pod can start without.
func needsOf(object *manifest.Object, id identity) []need {
	var needs []need
	if id.namespace != "" {
		needs = append(needs, need{kind: "Namespace", name: id.namespace, path: manifest.Path{"metadata", "namespace"}})
	}
	if strings.Contains(id.group, ".") {
		needs = append(needs, need{kind: crd.Kind, name: id.kind + "." + id.group, path: manifest.Path{"kind"}})
	}
	spec := manifest.Path{"spec"}
	if template := policy.TypeOf(object).TemplatePath(); template != nil {
		spec = template.Field("spec")
	} else if object.Kind != "Pod" {
		return needs
	}
	pod := podNeeds{object: object, namespace: id.namespace, needs: needs}
	pod.read(spec)
	return pod.needs
}

type podNeeds struct {
	object    *manifest.Object
	namespace string
	needs     []need
}

func (p *podNeeds) read(spec manifest.Path) {
	p.add("ServiceAccount", spec, "serviceAccountName")
	if p.object.Lookup(spec.Field("serviceAccountName")...) == nil {
		p.add("ServiceAccount", spec, "serviceAccount")
	}
	p.add("PriorityClass", spec, "priorityClassName")
	p.add("RuntimeClass", spec, "runtimeClassName")
	mounted := map[string]bool{}
	for _, container := range slices.Concat(p.items(spec.Field("initContainers")), p.items(spec.Field("containers"))) {
		for _, source := range p.items(container.Field("envFrom")) {
			p.add("ConfigMap", source.Field("configMapRef"), "name")
			p.add("Secret", source.Field("secretRef"), "name")
		}
		for _, variable := range p.items(container.Field("env")) {
			p.add("ConfigMap", variable.Field("valueFrom", "configMapKeyRef"), "name")
			p.add("Secret", variable.Field("valueFrom", "secretKeyRef"), "name")
		}
		for _, mount := range p.items(container.Field("volumeMounts")) {
			mounted[p.text(mount.Field("name"))] = true
		}
	}
	for _, volume := range p.items(spec.Field("volumes")) {
		p.add("PersistentVolumeClaim", volume.Field("persistentVolumeClaim"), "claimName")
		if !mounted[p.text(volume.Field("name"))] { // the kubelet sets up only the volumes that a container uses
			continue
		}
		p.add("ConfigMap", volume.Field("configMap"), "name")
		p.add("Secret", volume.Field("secret"), "secretName")
		for _, source := range p.items(volume.Field("projected", "sources")) {
			p.add("ConfigMap", source.Field("configMap"), "name")
			p.add("Secret", source.Field("secret"), "name")
		}
	}
}

func (p *podNeeds) text(path manifest.Path) string { return yamlfile.String(p.object.Lookup(path...)) }

func (p *podNeeds) items(list manifest.Path) []manifest.Path {
	paths := make([]manifest.Path, len(yamlfile.Items(p.object.Lookup(list...))))
	for i := range paths {
		paths[i] = list.Index(i)
	}
	return paths
}

// add records the object that a key of a reference names, unless the reference is optional.
func (p *podNeeds) add(kind string, reference manifest.Path, key string) {
	name := p.text(reference.Field(key))
	// Kubernetes makes the default ServiceAccount itself.
	if name == "" || p.text(reference.Field("optional")) == "true" || kind == "ServiceAccount" && name == "default" {
		return
	}
	n := need{kind: kind, namespace: p.namespace, name: name, path: reference.Field(key)}
	if strings.HasSuffix(kind, "Class") {
		n.namespace = ""
	}
	p.needs = append(p.needs, n)
}

// provides returns the key of the need that an object meets: for itself, or for the Secret that its controller makes.
func provides(object *manifest.Object, id identity) identity {
	text := func(path ...string) string { return yamlfile.String(object.Lookup(path...)) }
	secret := identity{kind: "Secret", namespace: id.namespace}
	switch id.kind + "." + id.group {
	case crd.Kind + ".apiextensions.k8s.io":
		return identity{kind: crd.Kind, name: text("spec", "names", "kind") + "." + text("spec", "group")}
	case "ExternalSecret.external-secrets.io":
		secret.name = cmp.Or(text("spec", "target", "name"), id.name)
	case "SealedSecret.bitnami.com":
		secret.name = id.name
	case "Certificate.cert-manager.io":
		secret.name = text("spec", "secretName")
	default:
		return identity{kind: id.kind, namespace: id.namespace, name: id.name}
	}
	return secret
}
