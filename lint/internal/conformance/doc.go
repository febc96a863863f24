// Package conformance holds the evidence that the checker is right. It has only tests, which share no logic with it.
//
// By default they hold the checker against a plain exhaustive search, on small random cases; -seeds asks for more.
// With the build tag conformance they also play the written cases, and new random ones, on a real control plane, and
// on a real Karpenter, and hold the validation of built-in kinds against a real API server.
package conformance
