// Package fleet tests what many agents do together, and what takes minutes:
// staged rollouts, taint caps, the start-up gate and outages. The agents run in
// this process on made-up hosts, each with a pod's own token, against a real API server.
package fleet
