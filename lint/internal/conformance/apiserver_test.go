//go:build conformance

package conformance

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/speclint/speclint/render/manifest"
)

// This file asks an API server whether it takes an object. Nothing runs beside it, so a workload makes no pods.

// callsOut reports whether the server would connect to what an object names, once it is stored. None such is.
func callsOut(object *manifest.Object) bool {
	return strings.HasSuffix(object.Kind, "WebhookConfiguration") || object.Kind == "APIService"
}

// discover returns the URL of the collection that an object belongs to.
func (c *client) discover(object *manifest.Object) string {
	root := path.Join("/apis", object.APIVersion)
	if object.APIVersion == "v1" {
		root = "/api/v1"
	}
	for _, resource := range get[metav1.APIResourceList](c, root).APIResources {
		switch {
		case resource.Kind != object.Kind || strings.Contains(resource.Name, "/"):
		case resource.Namespaced:
			return path.Join(root, "namespaces", metav1.NamespaceDefault, resource.Name)
		default:
			return path.Join(root, resource.Name)
		}
	}
	c.t.Fatalf("the API server does not serve %s %s", object.APIVersion, object.Kind)
	return ""
}

func applyURL(collection string, object *manifest.Object) string {
	return collection + "/" + object.Name + "?fieldManager=test&force=true&fieldValidation=Strict"
}

// store applies an object for real. A claim is then bound, since only a bound one may be resized.
func (c *client) store(object *manifest.Object) {
	collection := c.discover(object)
	c.do(applyMethod, applyURL(collection, object), object)
	if object.Kind == "PersistentVolumeClaim" {
		var bound struct {
			Status corev1.PersistentVolumeClaimStatus `json:"status"`
		}
		must(c.t, object.Decode(&bound.Status.Capacity, "spec", "resources", "requests"))
		bound.Status.Phase = corev1.ClaimBound
		c.do(http.MethodPatch, collection+"/"+object.Name+"/status", bound)
	}
}

func (c *client) discard(collection, name string) {
	c.do(http.MethodPatch, collection+"/"+name, `{"metadata": {"finalizers": null}}`)
	c.do(http.MethodDelete, collection+"/"+name, `{"gracePeriodSeconds": 0, "propagationPolicy": "Background"}`)
}

// refusalsOf returns what the server says of each mutation of one seed. The creations must come before the updates.
func (c *client) refusalsOf(seed *manifest.Object, mutations []mutation) []string {
	refusals, collection, stored := make([]string, len(mutations)), c.discover(seed), false
	for i, m := range mutations {
		if m.update && !stored {
			c.store(seed)
			stored = true
		}
		refusals[i] = c.refusalIn(collection, m)
	}
	if stored {
		c.discard(collection, seed.Name)
	}
	return refusals
}

func (c *client) refusalOf(m mutation) string { return c.refusalIn(c.discover(m.seed), m) }

// refusalIn returns why the server refuses an object or what its controller would make first, or "" if it takes both.
func (c *client) refusalIn(collection string, m mutation) string {
	// A dry run does not check the range of a node port.
	query, forReal := "&dryRun=All", m.seed.Kind == "Service"
	if forReal {
		query = ""
	}
	method, url := http.MethodPost, collection+"?fieldValidation=Strict"
	if m.update {
		method, url = applyMethod, applyURL(collection, m.object)
	}
	r, err := c.send(method, url+query, m.object)
	// The validation of 1.34 panics on a few objects, such as a Job that has a successPolicy and no completions.
	if errors.Is(err, io.EOF) && c.isReady() {
		return "the server dropped the connection"
	}
	must(c.t, err)
	if !r.ok() {
		return decodeReply[metav1.Status](c, r).Message
	}
	if forReal {
		c.discard(collection, m.object.Name)
		if m.update {
			c.store(m.seed)
		}
	}
	return c.refusalOfDependents(m.seed.Kind, r)
}

func decodeReply[T any](c *client, r reply) (value T) {
	must(c.t, json.Unmarshal(r.body, &value))
	return value
}

// refusalOfDependents dry-runs what a controller makes from an object that the server has accepted and sent back.
func (c *client) refusalOfDependents(kind string, accepted reply) string {
	create := func(apiVersion, kind string, object any) string {
		r := c.try(http.MethodPost, collection(apiVersion, kind, metav1.NamespaceDefault)+"?dryRun=All", object)
		if !r.ok() {
			return decodeReply[metav1.Status](c, r).Message
		}
		return c.refusalOfDependents(kind, r)
	}
	inherited := func(name string, from metav1.ObjectMeta) metav1.ObjectMeta {
		return metav1.ObjectMeta{Name: name, Labels: from.Labels, Annotations: from.Annotations}
	}
	switch kind {
	case "CronJob":
		cronJob := decodeReply[batchv1.CronJob](c, accepted)
		template := cronJob.Spec.JobTemplate
		job := batchv1.Job{ObjectMeta: inherited(cronJob.Name+"-29000000", template.ObjectMeta), Spec: template.Spec}
		return create("batch/v1", "Job", job)
	case "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "ReplicationController", "Job":
	default:
		return ""
	}
	owner := decodeReply[struct {
		Metadata metav1.ObjectMeta
		Spec     struct {
			Template             corev1.PodTemplateSpec
			ServiceName          string
			VolumeClaimTemplates []corev1.PersistentVolumeClaim
		}
	}](c, accepted)
	pod := corev1.Pod{ObjectMeta: inherited("first", owner.Spec.Template.ObjectMeta), Spec: owner.Spec.Template.Spec}
	pod.Finalizers = owner.Spec.Template.Finalizers
	pod.Spec.ServiceAccountName = cmp.Or(pod.Spec.ServiceAccountName, "default") // as the ServiceAccount plugin would
	if kind == "StatefulSet" {
		pod.Spec.Hostname, pod.Spec.Subdomain = owner.Metadata.Name+"-0", owner.Spec.ServiceName
		metav1.SetMetaDataLabel(&pod.ObjectMeta, appsv1.ControllerRevisionHashLabelKey, owner.Metadata.Name+"-5d8f7c9b6d")
	}
	for _, template := range owner.Spec.VolumeClaimTemplates {
		name := template.Name + "-" + pod.Spec.Hostname
		claim := corev1.PersistentVolumeClaim{ObjectMeta: inherited(name, template.ObjectMeta), Spec: template.Spec}
		if said := create("v1", "PersistentVolumeClaim", claim); said != "" {
			return said
		}
		source := corev1.VolumeSource{PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: name}}
		pod.Spec.Volumes = slices.DeleteFunc(pod.Spec.Volumes, func(volume corev1.Volume) bool { return volume.Name == template.Name })
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: template.Name, VolumeSource: source})
	}
	return create("v1", "Pod", pod)
}
