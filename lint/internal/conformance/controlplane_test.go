//go:build conformance

package conformance

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const loopback = "127.0.0.1"

// A controlPlane is the processes of a cluster, which listen on loopback only and end with the test.
type controlPlane struct {
	t     *testing.T
	dir   string
	flags []string
}

// startAPIServer returns a client of a new API server, which has only etcd beside it.
func startAPIServer(t *testing.T, flags ...string) (controlPlane, *client) {
	t.Helper()
	p := controlPlane{t, t.TempDir(), flags}
	store, peer := "http://"+p.freeAddress(), "http://"+p.freeAddress()
	p.spawn("etcd", "--unsafe-no-fsync", "--listen-client-urls="+store, "--advertise-client-urls="+store,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)

	address, token, key := p.freeAddress(), rand.Text(), p.signingKey()
	_, port, err := net.SplitHostPort(address)
	must(t, err)
	p.spawn("kube-apiserver", "--etcd-servers="+store, "--bind-address="+loopback, "--advertise-address="+loopback,
		"--secure-port="+port, "--cert-dir="+p.dir, "--token-auth-file="+p.write("tokens.csv", token+",test,test,system:masters\n"),
		"--service-account-key-file="+key, "--service-account-signing-key-file="+key,
		"--service-account-issuer=https://conformance.invalid", "--service-cluster-ip-range=10.96.0.0/24",
		"--endpoint-reconciler-type=none", "--allow-privileged", "--enable-priority-and-fairness=false",
		"--disable-admission-plugins=TaintNodesByCondition,ServiceAccount,StorageObjectInUseProtection")
	return p, p.connect("https://"+address, token, p.certificate())
}

func (p controlPlane) certificate() string { return filepath.Join(p.dir, "apiserver.crt") }

// startCluster returns a client of a new cluster. Its nodes will be objects only, with the test as their kubelet.
// The API server gets the given flags, and the other Kubernetes programs the feature gates among them.
func startCluster(t *testing.T, flags ...string) *client {
	t.Helper()
	p, c := startAPIServer(t, flags...)

	kubeconfig := p.write("kubeconfig", fmt.Sprintf(`{apiVersion: v1, kind: Config, current-context: test,
  clusters: [{name: test, cluster: {server: %q, certificate-authority: %q}}], users: [{name: test, user: {token: %q}}],
  contexts: [{name: test, context: {cluster: test, user: test}}]}`, c.server, p.certificate(), c.token))
	c.kubeconfig = kubeconfig
	p.spawn("kube-controller-manager", "--kubeconfig="+kubeconfig, "--secure-port=0", "--leader-elect=false", "--kube-api-qps=1000",
		"--kube-api-burst=1000", "--pvclaimbinder-sync-period=1s",
		"--controllers=deployment,replicaset,statefulset,daemonset,job,disruption,resourcequota,persistentvolume-binder,"+
			"resource-claim-controller")
	// The one score that is left ties on every node, so the scheduler picks at random among those that pass its filters.
	p.spawn(
		"kube-scheduler",
		"--secure-port=0",
		"--pod-max-in-unschedulable-pods-duration=1s",
		"--config="+p.write("scheduler.yaml", fmt.Sprintf(`
apiVersion: kubescheduler.config.k8s.io/v1
kind: KubeSchedulerConfiguration
clientConnection: {kubeconfig: %q, qps: 1000, burst: 1000}
leaderElection: {leaderElect: false}
podInitialBackoffSeconds: 1
podMaxBackoffSeconds: 1
profiles:
- plugins:
    preScore: {disabled: [{name: "*"}]}
    score: {disabled: [{name: "*"}], enabled: [{name: ImageLocality}]}`, kubeconfig)),
	)
	return c
}

func (p controlPlane) connect(server, token, certificate string) *client {
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		if authority, err := os.ReadFile(certificate); err == nil {
			if c := newClient(p.t, server, token, authority); c.isReady() {
				return c
			}
		}
	}
	log, err := os.ReadFile(filepath.Join(p.dir, "kube-apiserver.log"))
	must(p.t, err)
	p.t.Fatalf("kube-apiserver did not start:\n%s", log[max(0, len(log)-2000):])
	return nil
}

func (p controlPlane) spawn(program string, args ...string) {
	for _, flag := range p.flags {
		if program == "kube-apiserver" || program != "etcd" && strings.HasPrefix(flag, "--feature-gates") {
			args = append(args, flag)
		}
	}
	log, err := os.Create(filepath.Join(p.dir, program+".log"))
	must(p.t, err)
	command := exec.CommandContext(p.t.Context(), program, args...)
	command.Dir, command.Stdout, command.Stderr = p.dir, log, log
	if err := command.Start(); err != nil {
		p.t.Fatalf("%v; the conformance test needs etcd, kube-apiserver, kube-controller-manager and kube-scheduler", err)
	}
	p.t.Cleanup(func() {
		_ = command.Wait() // the test's context has killed it
		must(p.t, log.Close())
	})
}

func (p controlPlane) freeAddress() string {
	listener, err := new(net.ListenConfig).Listen(p.t.Context(), "tcp", loopback+":0")
	must(p.t, err)
	must(p.t, listener.Close())
	return listener.Addr().String()
}

func (p controlPlane) signingKey() string {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(p.t, err)
	return p.write("signing.key", string(pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})))
}

func (p controlPlane) write(name, content string) string {
	path := filepath.Join(p.dir, name)
	must(p.t, os.WriteFile(path, []byte(content), 0o600))
	return path
}
