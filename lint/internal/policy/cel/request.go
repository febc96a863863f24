package cel

import (
	"cmp"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apiruntime "k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apiserver/pkg/admission"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/lint/internal/podspec"
	"github.com/speclint/speclint/lint/internal/policy"
	"github.com/speclint/speclint/lint/internal/validate"
	kinds "github.com/speclint/speclint/lint/internal/workload/schema"
	"github.com/speclint/speclint/render/manifest"
)

// A request is an object as admission is asked about it: a linted object, or the first pod of a linted workload.
type request struct {
	subject *policy.Subject
	// template is where the subject has the pod's template. It is nil for the subject's own request.
	template manifest.Path

	kind schema.GroupVersionKind
	// resource is the plural name of the kind. namespace is empty for a cluster-scoped one.
	resource, namespace, name string
	operation                 admission.Operation
	// object and oldObject are built when a policy first matches. oldObject is nil for a creation.
	object, oldObject func() map[string]any
}

// requestsOf returns the request that creates or updates a subject, and then the one that creates its pod.
func (u *unit) requestsOf(s *policy.Subject) []*request {
	own := &request{subject: s, kind: schema.FromAPIVersionAndKind(s.APIVersion, s.Kind), name: s.Name, operation: admission.Create}
	own.resource, own.namespace = u.resourceOf(s.Object, s.InstalledIn)
	deployed := func(object *manifest.Object) func() map[string]any {
		return sync.OnceValue(func() map[string]any {
			content := u.admitted(object, own.namespace)
			addToolMetadata(content, object, u.Units[s.Object])
			return content
		})
	}
	own.object = deployed(s.Object)
	own.oldObject = func() map[string]any { return nil }
	if previous := u.Previous[s.Object]; previous != nil {
		own.operation = admission.Update
		own.oldObject = deployed(previous)
	}
	template := s.Type().TemplatePath()
	if template == nil || s.Lookup(template.Field("spec")...) == nil {
		return []*request{own}
	}
	pod := &request{
		subject: s, template: template, kind: corev1.SchemeGroupVersion.WithKind("Pod"), resource: "pods", namespace: own.namespace,
		operation: admission.Create, oldObject: func() map[string]any { return nil },
	}
	pod.object = sync.OnceValue(func() map[string]any { return u.admittedPod(s, template) })
	return []*request{own, pod}
}

// resourceOf returns an object's plural name and its namespace, which is empty if it is cluster-scoped.
func (u *unit) resourceOf(object *manifest.Object, installedIn string) (plural, namespace string) {
	if u.Definitions != nil {
		switch plural, namespaced, known := u.Definitions.Resource(object); {
		case known && namespaced:
			return plural, installedIn
		case known:
			return plural, ""
		}
	}
	kind := strings.ToLower(object.Kind)
	// The library's guess turns every final y into ies, which is wrong for a Gateway.
	if strings.HasSuffix(kind, "ay") || strings.HasSuffix(kind, "ey") || strings.HasSuffix(kind, "oy") {
		return kind + "s", installedIn
	}
	guess, _ := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: object.Kind})
	return guess.Resource, installedIn
}

// admitted returns an object as validating admission sees it: decoded, defaulted, and in its namespace.
func (u *unit) admitted(object *manifest.Object, namespace string) map[string]any {
	content := u.defaulted(object, namespace)
	metadata := childOf(content, "metadata")
	if namespace == "" {
		delete(metadata, "namespace")
	} else {
		metadata["namespace"] = namespace
	}
	if object.Name == "" {
		metadata["name"] = Unknown("the name that the API server generates")
	}
	setSystemFields(metadata)
	markPlaceholders(content, object.Node())
	if object.Kind == "Pod" {
		u.markAdmittedPod(content, namespace)
	}
	return content
}

// setSystemFields gives metadata the fields that the API server fills in before admission validates it.
func setSystemFields(metadata map[string]any) {
	metadata["uid"], metadata["creationTimestamp"] = Unknown("the object's UID"), Unknown("when the object is created")
	metadata["generation"] = Unknown("the object's generation")
}

// admit gives a typed object what the API server and its default admission plugins add.
func admit(typed metav1.Object) {
	validate.Default(typed)
	switch object := typed.(type) {
	case *corev1.Pod:
		object.Spec.ServiceAccountName = cmp.Or(object.Spec.ServiceAccountName, "default")
		podspec.AddDefaultTolerations(&object.Spec)
		if object.Spec.PriorityClassName == "" {
			object.Spec.Priority = cmp.Or(object.Spec.Priority, new(int32(0)))
			object.Spec.PreemptionPolicy = cmp.Or(object.Spec.PreemptionPolicy, new(corev1.PreemptLowerPriority))
		}
	case *corev1.Secret:
		if object.Data == nil {
			object.Data = map[string][]byte{}
		}
		for key, text := range object.StringData {
			object.Data[key] = []byte(text)
		}
		object.StringData = nil
	}
}

func (u *unit) defaulted(object *manifest.Object, namespace string) map[string]any {
	if typed := decodeBuiltin(object); typed != nil {
		admit(typed)
		if content, err := apiruntime.DefaultUnstructuredConverter.ToUnstructured(typed); err == nil {
			return content
		}
	}
	if u.Definitions != nil {
		if content, ok := u.Definitions.Stored(object, namespace); ok {
			return content
		}
	}
	content, _ := valueOf(object.Node()).(map[string]any)
	return content
}

// decodeBuiltin returns an object of one of Kubernetes' own kinds as its Go type, or nil for any other.
func decodeBuiltin(object *manifest.Object) metav1.Object {
	typed, exact := kinds.New(object.APIVersion, object.Kind)
	if typed == nil || !exact {
		return nil
	}
	kinds.Decode(object.Node(), typed) // what does not fit is reported by invalid-manifest
	return typed
}

// admittedPod returns the first pod of a workload, as validating admission sees it.
func (u *unit) admittedPod(s *policy.Subject, template manifest.Path) map[string]any {
	var pod *corev1.Pod
	if typed := decodeBuiltin(s.Object); typed != nil {
		validate.Default(typed)
		pod = validate.FirstPod(typed)
	}
	if pod == nil { // a custom workload, such as a Rollout
		pod = &corev1.Pod{}
		kinds.Decode(s.Lookup(template...), pod)
		pod.Name = s.Name + "-x7k2p"
	}
	pod.APIVersion, pod.Kind, pod.Namespace = "v1", "Pod", s.InstalledIn
	admit(pod)
	content, _ := apiruntime.DefaultUnstructuredConverter.ToUnstructured(pod) // the types of k8s.io/api are JSON
	metadata := childOf(content, "metadata")
	setSystemFields(metadata)
	metadata["generateName"], metadata["ownerReferences"] = s.Name+"-", []any{ownerOfPods(s.Object)}
	markPlaceholders(content, s.Lookup(template...))
	u.markAdmittedPod(content, s.InstalledIn)
	return content
}

// ownerOfPods returns the owner reference that a workload's pods get.
func ownerOfPods(workload *manifest.Object) map[string]any {
	owner := map[string]any{"apiVersion": workload.APIVersion, "kind": workload.Kind, "name": workload.Name, "controller": true}
	between := map[string][2]string{
		"Deployment": {"apps/v1", "ReplicaSet"}, "Rollout": {"apps/v1", "ReplicaSet"},
		"CronJob": {"batch/v1", "Job"}, "DeploymentConfig": {"v1", "ReplicationController"},
	}
	if made, ok := between[workload.Kind]; ok {
		owner["apiVersion"], owner["kind"], owner["name"] = made[0], made[1], Unknown("the name of the pod's "+made[1])
	}
	return owner
}

// markAdmittedPod makes the fields of a pod unknown that admission fills in from other objects.
func (u *unit) markAdmittedPod(pod map[string]any, namespace string) {
	spec := childOf(pod, "spec")
	for _, key := range []string{"priority", "preemptionPolicy"} {
		if spec[key] == nil {
			spec[key] = Unknown("the pod's PriorityClass")
		}
	}
	u.markLimitRange(pod, namespace)
}

// markLimitRange makes the resources of a pod's containers unknown where a LimitRange would fill some in.
func (u *unit) markLimitRange(pod map[string]any, namespace string) {
	if !u.hasLimitRange(namespace) {
		return
	}
	for _, list := range []string{"initContainers", "containers"} {
		containers, _ := childOf(pod, "spec")[list].([]any)
		for _, item := range containers {
			container, ok := item.(map[string]any)
			if !ok {
				continue
			}
			for _, bound := range []string{"requests", "limits"} {
				amounts := childOf(childOf(container, "resources"), bound)
				for _, name := range []string{"cpu", "memory"} {
					if amounts[name] == nil {
						amounts[name] = Unknown("the defaults of the namespace's LimitRange")
					}
				}
			}
		}
	}
}

// childOf returns the mapping under a key, which it adds if the key is missing. Where the key holds something else,
// it returns a mapping that is no part of parent.
func childOf(parent map[string]any, key string) map[string]any {
	child, ok := parent[key].(map[string]any)
	if !ok {
		child = map[string]any{}
	}
	if parent[key] == nil {
		parent[key] = child
	}
	return child
}

// valueOf converts a node to the types that JSON decodes to. Like the API server, it drops null fields.
func valueOf(node *yaml.Node) any {
	switch node.Kind {
	case yaml.MappingNode:
		fields := map[string]any{}
		for key, value := range yamlfile.Fields(node) {
			if !yamlfile.IsNull(value) {
				fields[key.Value] = valueOf(value)
			}
		}
		return fields
	case yaml.SequenceNode:
		items := make([]any, len(node.Content))
		for i, item := range node.Content {
			items[i] = valueOf(item)
		}
		return items
	}
	var scalar any
	_ = utiljson.Unmarshal(yamlfile.AppendJSON(nil, node), &scalar) // it is JSON
	return scalar
}

// markPlaceholders makes each value unknown that holds a placeholder in the node which it was decoded from.
// It returns the value, changed in place.
func markPlaceholders(value any, written *yaml.Node) any {
	if isPlaceholder(written) {
		return Unknown("a value that is filled in later")
	}
	switch collection := value.(type) {
	case map[string]any:
		for key, child := range yamlfile.Fields(written) {
			if marked := markPlaceholders(collection[key.Value], child); marked != nil {
				collection[key.Value] = marked
			}
		}
	case []any:
		for i, child := range yamlfile.Items(written) {
			if i < len(collection) {
				collection[i] = markPlaceholders(collection[i], child)
			}
		}
	}
	return value
}

func isPlaceholder(node *yaml.Node) bool {
	return node != nil && node.Kind == yaml.ScalarNode && kinds.HasPlaceholder(node.Value)
}

// describe returns the variable request: an AdmissionRequest, in which only the cluster knows the user.
func (r *request) describe() map[string]any {
	kind := map[string]any{"group": r.kind.Group, "version": r.kind.Version, "kind": r.kind.Kind}
	resource := map[string]any{"group": r.kind.Group, "version": r.kind.Version, "resource": r.resource}
	described := map[string]any{
		"kind": kind, "requestKind": kind, "resource": resource, "requestResource": resource, "operation": string(r.operation),
		"dryRun": false, "name": r.name, "userInfo": Unknown("who applies it"), "options": Unknown("the options of the request"),
	}
	if r.name == "" {
		described["name"] = Unknown("the name that the API server generates")
	}
	if r.namespace != "" {
		described["namespace"] = r.namespace
	}
	return described
}

// inputs returns the variables for the request, but for its params.
func (u *unit) inputs(r *request) Inputs {
	in := Inputs{Object: r.object(), Request: r.describe()}
	if old := r.oldObject(); old != nil {
		in.OldObject = old
	}
	if r.namespace != "" {
		in.Namespace = u.namespace(r.namespace).value()
	}
	return in
}
