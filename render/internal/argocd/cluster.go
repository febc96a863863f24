package argocd

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
)

// secretTypeLabel marks the Secrets in which Argo CD keeps its clusters and repositories.
const secretTypeLabel = "argocd.argoproj.io/secret-type"

// A cluster is one that Argo CD knows: from a Secret that the root deploys, or from a target.
type cluster struct {
	name, server, project string
	// secret is the cluster's Secret. For a target it holds only labels, and has no tracer.
	secret tracing.Value
	// labels are those of a target.
	labels map[string]string
}

// knownClusters returns the clusters of the Secrets that go to the same cluster as a host, and then the user's targets.
func knownClusters(host *deploy.Host) []cluster {
	var clusters []cluster
	for _, found := range host.Objects("Secret") {
		if label := found.Lookup("metadata", "labels", secretTypeLabel); label == nil || label.Value != "cluster" {
			continue
		}
		secret := tracing.OfObject(found.Object)
		c := cluster{name: secretText(secret, "name"), server: secretText(secret, "server"), project: secretText(secret, "project")}
		c.secret, c.name = secret, cmp.Or(c.name, c.server, found.Name)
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
		// A template may pass the server on to a destination, from which the cluster must be found again.
		c.server = cmp.Or(c.server, "https://"+normalizeName(c.name)+".cluster.invalid")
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
	case name == "" || server == "" || strings.HasSuffix(server, ".cluster.invalid"):
		return deploy.Destination{Name: cmp.Or(name, server)}
	}
	return deploy.Destination{Name: name, Aliases: []string{server}}
}

// unknownCluster is the name of the cluster that stands for all that a cluster generator might find.
const unknownCluster = "unknown-cluster"

// normalizeName makes a DNS subdomain of a name, as the parameters called nameNormalized and basenameNormalized are.
func normalizeName(name string) string {
	const longest = 253
	normal := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= '0' && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(normal[:min(len(normal), longest)], "-.")
}
