package argocd

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
)

// secretTypeLabel marks the Secrets in which Argo CD keeps its clusters and repositories.
const secretTypeLabel = "argocd.argoproj.io/secret-type"

// A cluster is one that Argo CD knows: from a Secret that the root deploys, or from a target.
type cluster struct {
	name, server, project string
	// secret is the cluster's Secret, if it has one, and file holds it.
	secret tracing.Value
	file   string
	// labels are those of a target. They count beside the Secret's.
	labels map[string]string
}

func localCluster() cluster {
	return cluster{name: deploy.InClusterName, server: deploy.InClusterServer}
}

// isLocal reports whether the cluster is the one that Argo CD runs in.
func (c cluster) isLocal() bool { return strings.HasPrefix(c.server, deploy.InClusterServer) }

func (c cluster) allLabels() map[string]tracing.Value {
	labels := map[string]tracing.Value{secretTypeLabel: computed("cluster")}
	for key, value := range c.labels {
		labels[key] = computed(value)
	}
	maps.Insert(labels, c.secret.Field("metadata", "labels").Fields())
	return labels
}

// placeholderServer returns a server for a cluster whose own is not known. A template may pass it on to a destination, from which
// the cluster is then found again.
func placeholderServer(name string) string {
	return "https://" + template.NormalizeName(name) + placeholderDomain
}

const placeholderDomain = ".cluster.invalid"

// knownClusters returns the clusters of the Secrets that go to the same cluster as a host, and then the user's targets.
func knownClusters(host *deploy.Host) []cluster {
	var clusters []cluster
	for _, found := range host.Objects("Secret") {
		if label := found.Lookup("metadata", "labels", secretTypeLabel); label == nil || label.Value != "cluster" {
			continue
		}
		secret := tracing.OfObject(found.Object)
		c := cluster{name: secretText(secret, "name"), server: secretText(secret, "server"), project: secretText(secret, "project")}
		c.secret, c.file, c.name = secret, found.File, cmp.Or(c.name, c.server, found.Name)
		if !slices.ContainsFunc(clusters, func(other cluster) bool { return other.name == c.name }) {
			clusters = append(clusters, c)
		}
	}
	for _, target := range host.Clusters {
		if i := slices.IndexFunc(clusters, func(c cluster) bool { return target.Fits(c.name, c.server) }); i >= 0 {
			clusters[i].labels = target.Labels
			continue
		}
		c := cluster{name: target.Name, labels: target.Labels}
		for _, match := range target.Match {
			if c.server == "" && strings.Contains(match, "://") && !strings.ContainsAny(match, "*?[{") {
				c.server = match
			}
		}
		if c.server == "" && target.Fits(deploy.InClusterName) {
			c.server = deploy.InClusterServer
		}
		c.server = cmp.Or(c.server, placeholderServer(c.name))
		clusters = append(clusters, c)
	}
	return clusters
}

// secretText returns a key of a Secret, or "" if it is absent or encrypted.
func secretText(secret tracing.Value, key string) string {
	if text := secret.Text("stringData", key); text != "" && !strings.HasPrefix(text, "ENC[") {
		return text
	}
	decoded, err := base64.StdEncoding.DecodeString(secret.Text("data", key))
	if err != nil {
		return ""
	}
	return string(decoded)
}

// destinationOf returns the cluster that an Application's destination names.
func destinationOf(destination tracing.Value, clusters []cluster) deploy.Destination {
	name, server := destination.Text("name"), strings.TrimRight(destination.Text("server"), "/")
	if strings.Contains(name+server, unknownCluster) {
		return deploy.Destination{Unknown: true}
	}
	for _, c := range clusters {
		if name != "" && c.name == name || name == "" && server != "" && strings.TrimRight(c.server, "/") == server {
			name, server = c.name, strings.TrimRight(c.server, "/")
			break
		}
	}
	switch {
	case name == "" && server == "":
		return deploy.Destination{}
	case name == deploy.InClusterName || strings.HasPrefix(server, deploy.InClusterServer):
		return deploy.Destination{Aliases: []string{deploy.InClusterName, deploy.InClusterServer, cmp.Or(name, deploy.InClusterName)}}
	case name == "" || server == "" || strings.HasSuffix(server, placeholderDomain):
		return deploy.Destination{Name: cmp.Or(name, server)}
	}
	return deploy.Destination{Name: name, Aliases: []string{server}}
}

// unknownCluster is the name of the cluster that stands for all that a cluster generator might find.
const unknownCluster = "unknown-cluster"
