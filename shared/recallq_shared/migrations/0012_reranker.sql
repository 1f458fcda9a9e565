-- The name of the reranker that the brain's admin chose, of those that the operator lists.
ALTER TABLE brains ADD reranker text;
