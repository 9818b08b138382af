"""The facts that are gathered for one scalar claim: instances, sums of them, classical bounds."""
