// Generated from the API's OpenAPI document by `npm run generate`. Do not edit.

export interface paths {
    "/v1/brains/{brain}/claims": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    after?: string | null;
                    agent_id?: string | null;
                    areas?: string[];
                    conflicted?: boolean | null;
                    environment?: string | null;
                    /** @description Dimensions that the brain requires, left out on purpose */
                    for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
                    freshness?: ("current" | "needs_verification" | "superseded") | null;
                    /** @description Not withdrawn, rejected or superseded */
                    in_force?: boolean | null;
                    lifecycle?: ("active" | "withdrawn") | null;
                    limit?: number;
                    project?: string | null;
                    repositories?: string[];
                    review?: ("proposed" | "accepted" | "rejected") | null;
                    session_id?: string | null;
                    /** @description If false, only what has the named scope itself, and nothing that it shares with others */
                    shared?: boolean;
                    /** @description Only the claims that this source supports */
                    source_id?: string | null;
                    standing?: boolean | null;
                    subject?: string | null;
                    /** @description If no user is named, reach only what has no user */
                    unowned?: boolean;
                    user_id?: string | null;
                };
                header?: never;
                path: {
                    brain: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: never;
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
    "/v1/brains/{brain}/sources": {
        parameters: {
            query?: never;
            header?: never;
            path?: never;
            cookie?: never;
        };
        get: {
            parameters: {
                query?: {
                    /** @description The `next` of the page before */
                    after?: string | null;
                    agent_id?: string | null;
                    areas?: string[];
                    collection?: string | null;
                    /** @description Any of these */
                    collections?: string[] | null;
                    environment?: string | null;
                    /** @description Dimensions that the brain requires, left out on purpose */
                    for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
                    kind?: ("document" | "conversation") | null;
                    limit?: number;
                    /** @description Of the ID */
                    prefix?: string;
                    project?: string | null;
                    repositories?: string[];
                    /** @description A part of the title or the ID, in any case */
                    search?: string;
                    session_id?: string | null;
                    /** @description If false, only what has the named scope itself, and nothing that it shares with others */
                    shared?: boolean;
                    /** @description Any of these */
                    source_ids?: string[] | null;
                    standing?: boolean | null;
                    state?: ("indexing" | "searchable" | "retired") | null;
                    /** @description If no user is named, reach only what has no user */
                    unowned?: boolean;
                    user_id?: string | null;
                    /** @description A filter on metadata in JSON, as in a recall */
                    where?: string | null;
                };
                header?: never;
                path: {
                    brain: string;
                };
                cookie?: never;
            };
            requestBody?: never;
            responses: never;
        };
        put?: never;
        post?: never;
        delete?: never;
        options?: never;
        head?: never;
        patch?: never;
        trace?: never;
    };
}
export type webhooks = Record<string, never>;
export interface components {
    schemas: {
        /** Activity */
        Activity: {
            /**
             * Periods
             * @description Oldest first. The last is still filling.
             */
            periods: components["schemas"]["Period"][];
            /** Queues */
            queues: components["schemas"]["QueueActivity"][];
            total: components["schemas"]["Period"];
        };
        /**
         * Append
         * @description Messages to add. The labels apply if the conversation is new; `expires_at` applies always.
         */
        Append: {
            /** Collection */
            collection?: string | null;
            /**
             * Expires At
             * @description When it is erased.
             */
            expires_at?: string | null;
            /**
             * For All
             * @description Dimensions that are left out on purpose. With `user_id`, it is for every user to see.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /** Messages */
            messages: components["schemas"]["Message"][];
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /** Occurred At */
            occurred_at?: string | null;
            /**
             * Origin
             * @description A URL, path or parent. Sources with one origin are one source group.
             */
            origin?: string | null;
            /**
             * Revive
             * @description Store it even if it was erased earlier.
             * @default false
             */
            revive?: boolean;
            scope?: components["schemas"]["Scope"];
            /**
             * So Far
             * @description The messages are the conversation so far, or its latest part. Only those after what is stored are added.
             * @default false
             */
            so_far?: boolean;
            /**
             * Standing
             * @description It comes with every recall in its scope.
             */
            standing?: boolean | null;
            /** Title */
            title?: string | null;
        };
        /** Attribution */
        Attribution: {
            /**
             * Bytes
             * @description The UTF-8 of the source's text, or of the message's, from the first up to but not including the second.
             */
            bytes: [
                number,
                number
            ];
            /** Heading */
            heading?: string | null;
            /** Id */
            id: string;
            /** Lines */
            lines: [
                number,
                number
            ];
            /** Message Id */
            message_id?: string | null;
            /** Metadata */
            metadata?: {
                [key: string]: unknown;
            } | null;
            /** Occurred At */
            occurred_at?: string | null;
            /** Page */
            page?: number | null;
            /** Path */
            path?: string | null;
            /** Repository */
            repository?: string | null;
            /** Revision */
            revision?: string | null;
            /**
             * Role
             * @description The speaker's, such as `user`, if the message gave both a role and a name.
             */
            role?: string | null;
            /** Sheet */
            sheet?: string | null;
            /** Slide */
            slide?: number | null;
            /** Speaker */
            speaker?: string | null;
            /** Symbol */
            symbol?: string | null;
            /** Title */
            title?: string | null;
            /**
             * User Id
             * @description Whose the item is. Only with `for_all: ["user_id"]`, which sees every user's.
             */
            user_id?: string | null;
            /** Version */
            version?: number | null;
        };
        /** AuditEntry */
        AuditEntry: {
            /** Action */
            action: string;
            /**
             * Actor
             * @description The ID of the token that did it.
             */
            actor: string;
            /** Actor Name */
            actor_name?: string | null;
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Brain */
            brain: string | null;
            /** Details */
            details: {
                [key: string]: unknown;
            };
            /** Id */
            id: number;
        };
        /**
         * Backfill
         * @description Which of the stored conversations to read. Left empty, all of them.
         */
        Backfill: {
            /** Source Id */
            source_id?: string | null;
            /** User Id */
            user_id?: string | null;
        };
        /** Backlog */
        Backlog: {
            /** Brain */
            brain: string;
            /**
             * Durable Jobs
             * @description Unfinished.
             */
            durable_jobs: number;
            /**
             * Recalls
             * @description Unfinished.
             */
            recalls: number;
        };
        /** Bounds */
        Bounds: {
            /** Context Bytes */
            context_bytes: number;
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
            /** Limit */
            limit: number;
            /** Max Followups */
            max_followups: number;
            /** Rounds Left */
            rounds_left: number;
        };
        /** Brain */
        Brain: {
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Embedding */
            embedding: string;
            /**
             * Epoch
             * @description Rises with every change to what the brain would answer.
             */
            epoch: number;
            /**
             * Erased Epoch
             * @description The epoch of the last erasure. A result from before it must not be shown.
             */
            erased_epoch: number;
            /**
             * Has Users
             * @description It holds some user's items, so a write must name its user or be `for_all`.
             * @default false
             */
            has_users?: boolean;
            /** Language */
            language: string;
            /** Name */
            name: string;
            /** Require Scope */
            require_scope: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Reranker
             * @default default
             */
            reranker?: string;
            /**
             * Retention
             * @description The limits of `Retention` that are set.
             * @default {}
             */
            retention?: {
                [key: string]: number;
            };
            /**
             * Role
             * @description The caller's.
             * @enum {string}
             */
            role: "reader" | "writer" | "admin";
        };
        /**
         * BrainEmbedding
         * @description The model that serves, and any that is to take over.
         */
        BrainEmbedding: {
            /** Dimension */
            dimension: number;
            /** Name */
            name: string;
            next: components["schemas"]["Reembedding"] | null;
            /**
             * Reason
             * @description Why the brain changed its model, if it did so by itself.
             */
            reason?: string | null;
        };
        /**
         * BrainSettings
         * @description A setting that is left out keeps its value, or its default in a new brain.
         */
        BrainSettings: {
            /**
             * Embedding
             * @description `default`, `multilingual`, or a model that the operator lists. Until it is set, it follows the brain's text.
             */
            embedding?: string | null;
            /**
             * Language
             * @description Of its words, such as `english`, `german+english` or `none`. Until it is set, it follows the brain's text.
             */
            language?: string | null;
            /**
             * Require Scope
             * @description Dimensions that every write and recall must name.
             */
            require_scope?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[] | null;
            /**
             * Reranker
             * @description One of the rerankers that the operator lists, for recalls that ask for `rerank`. `default` undoes a choice.
             */
            reranker?: string | null;
            /** @description Replaces both limits: `{}` keeps every version, as a new brain does. */
            retention?: components["schemas"]["Retention"] | null;
        };
        /**
         * BrainStatus
         * @description Counts of what the caller may see.
         */
        BrainStatus: {
            /**
             * Background
             * @description Unfinished background work by kind, such as `purge`, `reembed` or `detect_languages`.
             */
            background: {
                [key: string]: number;
            };
            /** Claims */
            claims: number;
            /** Code Facts */
            code_facts: number;
            /**
             * Embedding Reason
             * @description Why the brain changed its model, if it did so by itself.
             */
            embedding_reason?: string | null;
            /** Epoch */
            epoch: number;
            /** Erased Epoch */
            erased_epoch: number;
            /** Fragments */
            fragments: number;
            /**
             * Indexing Lag Seconds
             * @description The age of the oldest source that is not yet searchable.
             */
            indexing_lag_seconds: number;
            /** Name */
            name: string;
            /** Not Indexed */
            not_indexed: number;
            /** Retired Sources */
            retired_sources: number;
            /** Sources */
            sources: number;
            /**
             * Waiting
             * @description Why those jobs, or the sources that are not indexed, do not go on.
             * @default []
             */
            waiting?: components["schemas"]["Waiting"][];
        };
        /**
         * ChatModel
         * @description One that the fleet's operator lists.
         */
        ChatModel: {
            /** Model */
            model: string;
            /** Name */
            name: string;
        };
        /**
         * Claim
         * @description One revision of a claim.
         */
        Claim: {
            /**
             * Author
             * @description The ID of the token that made this revision, or `model:NAME` if it was extracted.
             */
            author: string;
            /**
             * Author Name
             * @description That token's name. A caller who is held to a scope is told only their own, since a name may be another user's.
             */
            author_name?: string | null;
            /**
             * Conflicts
             * @description The IDs of up to 10 claims that it conflicts with.
             */
            conflicts: string[];
            /** Environments */
            environments: string[];
            /**
             * Freshness
             * @enum {string}
             */
            freshness: "current" | "needs_verification" | "superseded";
            /** Id */
            id: string;
            /**
             * Lifecycle
             * @enum {string}
             */
            lifecycle: "active" | "withdrawn";
            /**
             * Multi Valued
             * @default false
             */
            multi_valued?: boolean;
            /** Note */
            note: string | null;
            /**
             * Operational
             * @enum {string}
             */
            operational: "declared" | "implemented" | "deployed" | "verified";
            /** Predicate */
            predicate: string;
            /**
             * Review
             * @enum {string}
             */
            review: "proposed" | "accepted" | "rejected";
            /** Revision */
            revision: number;
            scope: components["schemas"]["Scope"];
            /**
             * Standing
             * @default false
             */
            standing?: boolean;
            /** Subject */
            subject: string;
            /** Superseded By */
            superseded_by: string | null;
            /** Supports */
            supports: components["schemas"]["Support"][];
            /** Valid From */
            valid_from: string | null;
            /** Valid Until */
            valid_until: string | null;
            /** Value */
            value: string;
            /**
             * Withholds
             * @description Which of its supports a rejection keeps out of recall.
             */
            withholds: ("spans" | "all") | null;
            /**
             * Written At
             * Format: date-time
             */
            written_at: string;
        };
        /** ClaimChange */
        ClaimChange: {
            /** Note */
            note?: string | null;
            /**
             * Revision
             * @description The revision that this change replaces. It must be the newest.
             */
            revision: number;
        };
        /** CodeFile */
        CodeFile: {
            /** Path */
            path: string;
            /**
             * Provides
             * @default []
             */
            provides?: string[];
            /**
             * Relations
             * @default []
             */
            relations?: components["schemas"]["CodeRelation"][];
            /**
             * Symbols
             * @default []
             */
            symbols?: components["schemas"]["Symbol"][];
            /** Text */
            text: string;
        };
        /**
         * CodeRelation
         * @description An edge to a file or symbol of this snapshot, or to whatever another snapshot `provides`.
         */
        CodeRelation: {
            /**
             * External
             * @description Such as `pypi:kombu` or `python:kombu.Connection`.
             */
            external?: string | null;
            /**
             * Line
             * @description The line of this file that makes the edge.
             */
            line: number;
            /** Path */
            path?: string | null;
            /**
             * Possible
             * @description For `calls`: it depends on the object at run time, as a call that reaches an overriding method does.
             * @default false
             */
            possible?: boolean;
            /**
             * Relation
             * @enum {string}
             */
            relation: "declares" | "imports" | "calls" | "implements" | "has_method" | "instantiates" | "injects" | "handled_by" | "depends_on" | "uses";
            /**
             * Symbol
             * @description In the file at `path`. Left out, the edge ends at the file.
             */
            symbol?: string | null;
        };
        /** Context */
        Context: {
            /** Instruction */
            instruction: string;
            /** Items */
            items: components["schemas"]["Item"][];
            /**
             * Mode
             * @enum {string}
             */
            mode: "investigation" | "strict_accepted" | "strict_operational" | "history";
        };
        /** Coverage */
        Coverage: {
            /**
             * Corrections
             * @description Each word of the query that was taken for a misspelling, and what it was read as.
             * @default {}
             */
            corrections?: {
                [key: string]: string;
            };
            /** Examined */
            examined: number;
            /**
             * Left Out
             * @description Items that were passed over because they did not fit.
             */
            left_out: number;
            /** Lost Channels */
            lost_channels: ("exact" | "lexical" | "semantic" | "graph")[];
            /**
             * Not Indexed
             * @description Sources that are stored and not yet searchable, or only by their words.
             */
            not_indexed: number;
            /** Partial */
            partial: boolean;
            /**
             * Query Bytes Left Out
             * @description Of a query over 1 KiB, which is searched by its telling parts.
             * @default 0
             */
            query_bytes_left_out?: number;
            /** Reasons */
            reasons: string[];
            /**
             * Rewritten
             * @description Words of the query that were read as a misspelling, as two words, or with their acronym.
             * @default 0
             */
            rewritten?: number;
            /** Source Groups */
            source_groups: number;
            /**
             * Standing Left Out
             * @description Standing items that did not fit their share of the budget.
             * @default 0
             */
            standing_left_out?: number;
            /** Unknown Lineage */
            unknown_lineage: number;
            /**
             * Users Left Out
             * @description The recall names no user, so the users' own items that the brain holds were not searched.
             * @default false
             */
            users_left_out?: boolean;
            /**
             * Waiting
             * @description The codes of what keeps them so, such as `embedding_unavailable`. The brain's status has the details.
             * @default []
             */
            waiting?: string[];
            /**
             * Withheld
             * @description Matches that the mode or a rejection kept back.
             */
            withheld: number;
        };
        /** Edge */
        Edge: {
            /**
             * Direction
             * @enum {string}
             */
            direction: "in" | "out";
            /**
             * Evidence
             * @description The name, link or line that makes the edge.
             */
            evidence: string;
            /**
             * Family
             * @enum {string}
             */
            family: "structural" | "provenance" | "recorded" | "inferred";
            /** Relation */
            relation: string;
            /** @description Left out on the last edge, which ends at the item itself. */
            to?: components["schemas"]["Vertex"] | null;
        };
        /**
         * EmbeddingModel
         * @description One that is built in, or that the fleet's operator lists. A brain's `embedding` setting takes its name.
         */
        EmbeddingModel: {
            /** Dimension */
            dimension: number;
            /**
             * Kind
             * @description A remote model is sent the brain's text and its queries.
             * @enum {string}
             */
            kind: "local" | "remote";
            /** Min Similarity */
            min_similarity: number;
            /** Model */
            model: string;
            /** Name */
            name: string;
        };
        /** Environment */
        Environment: {
            /** @description Its newest, which a recall in the environment uses. */
            manifest: components["schemas"]["Manifest"];
            /** Name */
            name: string;
        };
        /**
         * Erased
         * @description How much an erasure matched. All 0 after erasing a user means that the ID is unknown.
         */
        Erased: {
            /**
             * Claims
             * @description Also those that went because their supports did.
             * @default 0
             */
            claims?: number;
            /**
             * Files
             * @description Uploads that had not been read yet.
             * @default 0
             */
            files?: number;
            /**
             * Messages
             * @description In the newest version of each conversation.
             * @default 0
             */
            messages?: number;
            /**
             * Operations
             * @default 0
             */
            operations?: number;
            /**
             * Snapshots
             * @default 0
             */
            snapshots?: number;
            /**
             * Sources
             * @default 0
             */
            sources?: number;
            /**
             * Tasks
             * @default 0
             */
            tasks?: number;
            /**
             * Tokens
             * @description That lost their role on the brain.
             * @default 0
             */
            tokens?: number;
        };
        /** Erasure */
        Erasure: {
            /**
             * Id
             * @description Of the source, message, claim or user.
             */
            id?: string | null;
            /**
             * Kind
             * @enum {string}
             */
            kind: "source" | "message" | "claim" | "user" | "brain";
            /**
             * Source Id
             * @description A message's conversation.
             */
            source_id?: string | null;
        };
        /**
         * ErasureEntry
         * @description One thing that was erased, or a token that was revoked. Names and texts appear only as keyed digests.
         */
        ErasureEntry: {
            /**
             * At
             * Format: date-time
             */
            at: string;
            /** Brain Id */
            brain_id: number | null;
            /**
             * Content
             * @description Recognises a text in any source, or an exported chat in any file.
             */
            content: string | null;
            /**
             * Family
             * @description The same for a brain and for all brains that were imported from its archives.
             */
            family: string | null;
            /** Id */
            id: number;
            /**
             * Kind
             * @description `text` is a version or a message that went with its whole source. `repository` keeps erased code out.
             * @enum {string}
             */
            kind: "source" | "text" | "message" | "claim" | "snapshot" | "repository" | "user" | "brain" | "token";
            /**
             * Part
             * @description Recognises a text within its source.
             */
            part: string;
            /** Scope */
            scope: {
                [key: string]: string;
            };
            /**
             * Subject
             * @description The digest of its ID, or of its source's. For a token, the ID itself.
             */
            subject: string;
        };
        /**
         * Evidence
         * @description A span in its surroundings.
         */
        Evidence: {
            /** After */
            after: string;
            /** Before */
            before: string;
            /**
             * Messages After
             * @default []
             */
            messages_after?: components["schemas"]["StoredMessage"][];
            /**
             * Messages Before
             * @default []
             */
            messages_before?: components["schemas"]["StoredMessage"][];
            /** Source Id */
            source_id: string;
            /** Text */
            text: string;
            /** Title */
            title: string | null;
            /** Version */
            version: number | null;
        };
        /**
         * EvidenceRequest
         * @description Where an item says that it comes from.
         */
        EvidenceRequest: {
            /**
             * Around Bytes
             * @description How much to return on each side.
             * @default 1024
             */
            around_bytes?: number;
            /** Bytes */
            bytes: [
                number,
                number
            ];
            /** Message Id */
            message_id?: string | null;
            /**
             * Revision
             * @description For a code item. Left out, the repository's newest.
             */
            revision?: string | null;
            /** Source Id */
            source_id: string;
            /** Version */
            version?: number | null;
        };
        /** Exact */
        Exact: {
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "source" | "claim" | "code";
        };
        /**
         * Expected
         * @description What became of a source or a message. Of several items or messages with the ID, the one that came furthest.
         */
        Expected: {
            /**
             * Filters
             * @description Those that kept it out, by their names in the recall. `mode` also stands for a rejected claim's evidence.
             * @default []
             */
            filters?: string[];
            /** Id */
            id: string;
            /**
             * Outcome
             * @description `dropped` is for a duplicate, or a message that is no evidence, such as "OK". `not_found` is also for what the
             *     token may not see, and for another user's.
             * @enum {string}
             */
            outcome: "returned" | "did_not_fit" | "ranked_low" | "dropped" | "not_indexed" | "not_matched" | "filtered" | "retired" | "not_found";
            /**
             * Rank
             * @description Its place, from 1, among the candidates of all channels.
             */
            rank?: number | null;
            /**
             * Ranks
             * @description Its best place, from 1, in each channel that found it.
             * @default {}
             */
            ranks?: {
                [key: string]: number;
            };
            /**
             * Source
             * @description The conversation, if the ID is a message's.
             */
            source?: string | null;
        };
        /** Explained */
        Explained: {
            /** Channels */
            channels: ("exact" | "lexical" | "semantic" | "graph")[];
            /** Id */
            id: string;
            /**
             * Left Out
             * @description Why it is not in the context.
             */
            left_out?: string | null;
            /** Message Id */
            message_id?: string | null;
            /** Score */
            score: number;
            /** Signals */
            signals: {
                [key: string]: number;
            };
            /** Source */
            source: string;
        };
        /** Explore */
        Explore: {
            /**
             * After
             * @description The `next` of an earlier view of the same start, for the next page of its neighbours. It needs `hops` 1.
             * @default 0
             */
            after?: number;
            /**
             * All Projects
             * @default false
             */
            all_projects?: boolean;
            /** Collection */
            collection?: string | null;
            /**
             * Collections
             * @description Any of these. An empty list matches nothing.
             */
            collections?: string[] | null;
            /**
             * Direction
             * @default both
             * @enum {string}
             */
            direction?: "in" | "out" | "both";
            /**
             * Fact At
             * @description What held then.
             */
            fact_at?: string | null;
            /**
             * For All
             * @description Dimensions that are left out on purpose. With `user_id`, every user's items are seen.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Graphml
             * @description Also return the view as a GraphML document.
             * @default false
             */
            graphml?: boolean;
            /**
             * Hops
             * @default 2
             */
            hops?: number;
            /**
             * Kind
             * @description `knowledge`, or `combined` in a brain with code, if left out.
             */
            kind?: ("knowledge" | "repository" | "combined") | null;
            /**
             * Knowledge At
             * @description What the brain knew then.
             */
            knowledge_at?: string | null;
            /**
             * Layout
             * @description Give each vertex a place in the square from -1 to 1.
             * @default false
             */
            layout?: boolean;
            /** Manifest */
            manifest?: string | null;
            /**
             * Max Edges
             * @default 2000
             */
            max_edges?: number;
            /**
             * Max Vertices
             * @default 100
             */
            max_vertices?: number;
            /**
             * Metadata
             * @description Each key must have exactly this value, or a list that holds it.
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Mode
             * @default investigation
             * @enum {string}
             */
            mode?: "investigation" | "strict_accepted" | "strict_operational" | "history";
            /** Occurred Before */
            occurred_before?: string | null;
            /** Occurred From */
            occurred_from?: string | null;
            /**
             * Operation
             * @description Use the scope that this operation froze.
             */
            operation?: string | null;
            /**
             * Project Only
             * @description Leave out the items that have no project.
             * @default false
             */
            project_only?: boolean;
            /** Relations */
            relations?: string[] | null;
            scope?: components["schemas"]["Scope"];
            /**
             * Source Ids
             * @description Any of these. An empty list matches nothing.
             */
            source_ids?: string[] | null;
            /**
             * Source Prefix
             * @description What the source's ID must start with.
             */
            source_prefix?: string | null;
            /** Speaker */
            speaker?: string | null;
            /**
             * Start
             * @description Left out, the view is an overview.
             * @default []
             */
            start?: string[];
            /**
             * Trusted Only
             * @default false
             */
            trusted_only?: boolean;
            /**
             * Where
             * @description A filter on metadata as in MongoDB, such as `{"sev": {"$gte": 3}}`. The operators are `$eq $ne $gt $gte $lt $lte
             *     $in $nin $contains $exists $and $or $not`, and a dot in a key steps into an object.
             */
            where?: {
                [key: string]: unknown;
            } | null;
        };
        /**
         * Extraction
         * @description What the extractor could and could not make out.
         */
        "Extraction-Input": {
            /**
             * External
             * @description References that lead out of it, to a dependency or the standard library.
             * @default 0
             */
            external?: number;
            /** Extractor */
            extractor?: string | null;
            /**
             * Resolved
             * @description References that lead to a fact of the snapshot.
             * @default 0
             */
            resolved?: number;
            /**
             * Skipped
             * @description Files that are not in: secrets, links, binary and outsized files.
             * @default []
             */
            skipped?: components["schemas"]["LeftOut"][];
            /**
             * Unnamed
             * @description How many more files belong in those two lists.
             * @default 0
             */
            unnamed?: number;
            /**
             * Unparsed
             * @description Files with syntax errors. Their text is in, with the symbols that could be read.
             * @default []
             */
            unparsed?: components["schemas"]["LeftOut"][];
            /**
             * Unresolved
             * @default 0
             */
            unresolved?: number;
        };
        /** ExtractionPolicy */
        ExtractionPolicy: {
            /**
             * Model
             * @description The name of one of the fleet's chat models. It is sent the brain's conversations.
             */
            model: string;
            /**
             * Needs Review
             * @description If false, extracted claims are accepted at once.
             * @default true
             */
            needs_review?: boolean;
            /**
             * Wait Seconds
             * @description How long a new message waits, so that one call reads several turns.
             * @default 30
             */
            wait_seconds?: number;
        };
        /** FileNames */
        FileNames: {
            /** Names */
            names: string[];
        };
        /** FileReport */
        FileReport: {
            /**
             * Code
             * @description Why it was refused. Stable: programs may act on it.
             */
            code?: string | null;
            /**
             * Detail
             * @description What is wrong with it, and what to do.
             */
            detail?: string | null;
            /**
             * Left Out
             * @description Why all of it, or a part, was not stored.
             * @default []
             */
            left_out?: ("secrets" | "private")[];
            /** Name */
            name: string;
            /**
             * Outcome
             * @description `superseded`: a later upload, or a retirement, came before this one was read.
             * @enum {string}
             */
            outcome: "created" | "updated" | "unchanged" | "refused" | "superseded";
            /** Warnings */
            warnings: string[];
        };
        /** FindNames */
        FindNames: {
            /**
             * All Projects
             * @default false
             */
            all_projects?: boolean;
            /** Collection */
            collection?: string | null;
            /**
             * Collections
             * @description Any of these. An empty list matches nothing.
             */
            collections?: string[] | null;
            /**
             * Direction
             * @default both
             * @enum {string}
             */
            direction?: "in" | "out" | "both";
            /**
             * Fact At
             * @description What held then.
             */
            fact_at?: string | null;
            /**
             * For All
             * @description Dimensions that are left out on purpose. With `user_id`, every user's items are seen.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Graphml
             * @description Also return the view as a GraphML document.
             * @default false
             */
            graphml?: boolean;
            /**
             * Kind
             * @description `knowledge`, or `combined` in a brain with code, if left out.
             */
            kind?: ("knowledge" | "repository" | "combined") | null;
            /**
             * Knowledge At
             * @description What the brain knew then.
             */
            knowledge_at?: string | null;
            /**
             * Layout
             * @description Give each vertex a place in the square from -1 to 1.
             * @default false
             */
            layout?: boolean;
            /**
             * Limit
             * @default 8
             */
            limit?: number;
            /** Manifest */
            manifest?: string | null;
            /**
             * Metadata
             * @description Each key must have exactly this value, or a list that holds it.
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Mode
             * @default investigation
             * @enum {string}
             */
            mode?: "investigation" | "strict_accepted" | "strict_operational" | "history";
            /** Occurred Before */
            occurred_before?: string | null;
            /** Occurred From */
            occurred_from?: string | null;
            /**
             * Operation
             * @description Use the scope that this operation froze.
             */
            operation?: string | null;
            /**
             * Project Only
             * @description Leave out the items that have no project.
             * @default false
             */
            project_only?: boolean;
            /** Relations */
            relations?: string[] | null;
            scope?: components["schemas"]["Scope"];
            /**
             * Source Ids
             * @description Any of these. An empty list matches nothing.
             */
            source_ids?: string[] | null;
            /**
             * Source Prefix
             * @description What the source's ID must start with.
             */
            source_prefix?: string | null;
            /** Speaker */
            speaker?: string | null;
            /**
             * Text
             * @description Some words of a name, a title or a symbol. The last may be unfinished.
             */
            text: string;
            /**
             * Trusted Only
             * @default false
             */
            trusted_only?: boolean;
            /**
             * Where
             * @description A filter on metadata as in MongoDB, such as `{"sev": {"$gte": 3}}`. The operators are `$eq $ne $gt $gte $lt $lte
             *     $in $nin $contains $exists $and $or $not`, and a dot in a key steps into an object.
             */
            where?: {
                [key: string]: unknown;
            } | null;
        };
        /** FindPaths */
        FindPaths: {
            /**
             * All Projects
             * @default false
             */
            all_projects?: boolean;
            /** Collection */
            collection?: string | null;
            /**
             * Collections
             * @description Any of these. An empty list matches nothing.
             */
            collections?: string[] | null;
            /**
             * Direction
             * @default both
             * @enum {string}
             */
            direction?: "in" | "out" | "both";
            /** End */
            end: string;
            /**
             * Fact At
             * @description What held then.
             */
            fact_at?: string | null;
            /**
             * For All
             * @description Dimensions that are left out on purpose. With `user_id`, every user's items are seen.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Graphml
             * @description Also return the view as a GraphML document.
             * @default false
             */
            graphml?: boolean;
            /**
             * Hops
             * @default 32
             */
            hops?: number;
            /**
             * Kind
             * @description `knowledge`, or `combined` in a brain with code, if left out.
             */
            kind?: ("knowledge" | "repository" | "combined") | null;
            /**
             * Knowledge At
             * @description What the brain knew then.
             */
            knowledge_at?: string | null;
            /**
             * Layout
             * @description Give each vertex a place in the square from -1 to 1.
             * @default false
             */
            layout?: boolean;
            /**
             * Limit
             * @description How many of the shortest paths to return.
             * @default 3
             */
            limit?: number;
            /** Manifest */
            manifest?: string | null;
            /**
             * Metadata
             * @description Each key must have exactly this value, or a list that holds it.
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Mode
             * @default investigation
             * @enum {string}
             */
            mode?: "investigation" | "strict_accepted" | "strict_operational" | "history";
            /** Occurred Before */
            occurred_before?: string | null;
            /** Occurred From */
            occurred_from?: string | null;
            /**
             * Operation
             * @description Use the scope that this operation froze.
             */
            operation?: string | null;
            /**
             * Project Only
             * @description Leave out the items that have no project.
             * @default false
             */
            project_only?: boolean;
            /** Relations */
            relations?: string[] | null;
            scope?: components["schemas"]["Scope"];
            /**
             * Source Ids
             * @description Any of these. An empty list matches nothing.
             */
            source_ids?: string[] | null;
            /**
             * Source Prefix
             * @description What the source's ID must start with.
             */
            source_prefix?: string | null;
            /** Speaker */
            speaker?: string | null;
            /** Start */
            start: string;
            /**
             * Trusted Only
             * @default false
             */
            trusted_only?: boolean;
            /**
             * Where
             * @description A filter on metadata as in MongoDB, such as `{"sev": {"$gte": 3}}`. The operators are `$eq $ne $gt $gte $lt $lte
             *     $in $nin $contains $exists $and $or $not`, and a dot in a key steps into an object.
             */
            where?: {
                [key: string]: unknown;
            } | null;
        };
        /** Fleet */
        Fleet: {
            /**
             * At
             * Format: date-time
             */
            at: string;
            /**
             * Backlogs
             * @description The ten brains with the most unfinished work.
             */
            backlogs: components["schemas"]["Backlog"][];
            /**
             * Dead Jobs
             * @description Durable jobs that failed for good, and that nobody has retried or dismissed.
             */
            dead_jobs: number;
            /**
             * Outages
             * @description What durable jobs are waiting for: a full disk, or an embedding model.
             */
            outages: components["schemas"]["Waiting"][];
            /** Queues */
            queues: components["schemas"]["Queue"][];
            /**
             * Redis Losses
             * @description The newest ten of the last seven days.
             */
            redis_losses: components["schemas"]["RedisLoss"][];
            /**
             * Unfinished Recalls
             * @description Each counts once, though it may have a stage on several queues.
             */
            unfinished_recalls: number;
            /** Workers */
            workers: components["schemas"]["Worker"][];
        };
        /**
         * FleetJob
         * @description A job of any brain, without its request or its result.
         */
        FleetJob: {
            /**
             * Brain
             * @description Null once the brain is erased.
             */
            brain: string | null;
            /**
             * Cached
             * @default false
             */
            cached?: boolean;
            /**
             * Dead
             * @default false
             */
            dead?: boolean;
            /** Deadline At */
            deadline_at?: string | null;
            /**
             * Durable
             * @description It lives in PostgreSQL and runs on the ingest queue. Any other is a recall, kept for 15 minutes.
             */
            durable: boolean;
            /** Elapsed Ms */
            elapsed_ms: number;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at: string | null;
            /** Id */
            id: string;
            /**
             * Joined At Ms
             * @description If it joined the run of an earlier recall, how long that run had been going. Otherwise 0.
             * @default 0
             */
            joined_at_ms?: number;
            /** Kind */
            kind: string;
            /**
             * Partial
             * @description It succeeded without a channel that failed.
             * @default false
             */
            partial?: boolean;
            progress?: components["schemas"]["Progress"] | null;
            /** Retriable */
            retriable: boolean;
            /** Stages */
            stages: components["schemas"]["FleetStage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /**
             * Submitted At
             * Format: date-time
             */
            submitted_at: string;
            /**
             * Token
             * @description The ID of the token that submitted it. Null for the service's own work.
             */
            token: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
        };
        /** FleetStage */
        FleetStage: {
            /** Attempts */
            attempts: number;
            /**
             * Cause
             * @description The code of its failure, if the recall went on without it.
             */
            cause?: string | null;
            /** Name */
            name: string;
            /** Queue Wait Ms */
            queue_wait_ms: number;
            /**
             * Queued At Ms
             * @description When it was first put on its queue, from the start of the work.
             */
            queued_at_ms: number | null;
            /** Run Ms */
            run_ms: number;
            /** Slot Wait Ms */
            slot_wait_ms: number;
            /**
             * Status
             * @enum {string}
             */
            status: "pending" | "queued" | "waiting_for_slot" | "running" | "succeeded" | "failed" | "skipped";
            /**
             * Worker
             * @description That of its latest attempt.
             */
            worker?: string | null;
        };
        /** Followups */
        Followups: {
            /** Continuation */
            continuation: string;
            /** Followups */
            followups: string[];
        };
        /**
         * GraphChoice
         * @description A graph, chosen as in a recall.
         */
        GraphChoice: {
            /** Environment */
            environment?: string | null;
            /**
             * Kind
             * @description Left out, every graph.
             */
            kind?: ("knowledge" | "repository" | "combined") | null;
            /** Manifest */
            manifest?: string | null;
            /** Repository */
            repository?: string | null;
        };
        /** GraphOptions */
        GraphOptions: {
            /**
             * Direction
             * @default both
             * @enum {string}
             */
            direction?: "in" | "out" | "both";
            /**
             * Hops
             * @default 2
             */
            hops?: number;
            /**
             * Kind
             * @description `knowledge`, or `combined` in a brain with code, if left out.
             */
            kind?: ("knowledge" | "repository" | "combined") | null;
            /** Relations */
            relations?: string[] | null;
        };
        /** GraphPath */
        GraphPath: {
            /**
             * Edges
             * @description One for each step. It points backwards if its `end` comes first in `vertices`.
             */
            edges: components["schemas"]["ViewEdge"][];
            /** Vertices */
            vertices: string[];
        };
        /**
         * GraphReport
         * @description Empty if the graph did not run.
         */
        GraphReport: {
            /**
             * Anchors
             * @default []
             */
            anchors?: components["schemas"]["Vertex"][];
            /** Kind */
            kind?: ("knowledge" | "repository" | "combined") | null;
            /** Neighbors */
            neighbors?: number | null;
            /** State */
            state?: ("available" | "no_eligible_anchors" | "no_neighbors") | null;
        };
        /** Graphs */
        Graphs: {
            /** Graphs */
            graphs: components["schemas"]["GraphStatus"][];
        };
        /** GraphStatus */
        GraphStatus: {
            /**
             * Detail
             * @description What is wrong, and how to mend it.
             */
            detail?: string | null;
            /** Generation */
            generation: number | null;
            /**
             * Kind
             * @enum {string}
             */
            kind: "knowledge" | "repository" | "combined";
            /**
             * Left Out
             * @description Inputs that are not in it.
             * @default []
             */
            left_out?: string[];
            /**
             * Name
             * @description The brain's, the repository's, or the manifest's ID.
             */
            name: string;
            /**
             * Snapshots
             * @default []
             */
            snapshots?: string[];
            /**
             * State
             * @enum {string}
             */
            state: "ready" | "building" | "stale" | "missing" | "damaged";
            /**
             * Usable
             * @description Whether a recall can use it now. While a rebuild runs, the old generation serves.
             */
            usable: boolean;
            /** Verified At */
            verified_at?: string | null;
        };
        /** GraphView */
        GraphView: {
            /**
             * Cached
             * @default false
             */
            cached?: boolean;
            /** Edges */
            edges: components["schemas"]["ViewEdge"][];
            /** Epoch */
            epoch: number;
            /** Graphml */
            graphml?: string | null;
            /**
             * Kind
             * @enum {string}
             */
            kind: "knowledge" | "repository" | "combined";
            /**
             * Next
             * @description If the start has more neighbours than fit, pass this as `after` to get the next page of them.
             */
            next?: number | null;
            /** Partial */
            partial: boolean;
            /**
             * Paths
             * @description From a path query: the shortest. That there is none is known only if the view is not `partial`.
             * @default []
             */
            paths?: components["schemas"]["GraphPath"][];
            /**
             * Reasons
             * @description The bounds that were reached, and the names that matched nothing.
             */
            reasons: string[];
            /**
             * Start
             * @description The vertices that the request's `start` named.
             */
            start: string[];
            /**
             * Suggestions
             * @description For each field that matched nothing, such as `start[0]` or `end`, names that hold its words.
             * @default {}
             */
            suggestions?: {
                [key: string]: string[];
            };
            /**
             * Users Left Out
             * @description The request names no user, so the users' own items that the brain holds are not in the view.
             * @default false
             */
            users_left_out?: boolean;
            /** Vertices */
            vertices: components["schemas"]["ViewVertex"][];
        };
        /** Imported */
        Imported: {
            /** Claims */
            claims: number;
            /**
             * Embedded
             * @description The texts for which the archive had no vector that fits.
             */
            embedded: number;
            /**
             * @description Of what the archive holds, this was left out, because it has been erased since.
             * @default {
             *       "sources": 0,
             *       "messages": 0,
             *       "claims": 0,
             *       "snapshots": 0,
             *       "files": 0,
             *       "tasks": 0,
             *       "operations": 0,
             *       "tokens": 0
             *     }
             */
            erased?: components["schemas"]["Erased"];
            /**
             * Items
             * @description Fragments, claims and code facts, with those that only history shows.
             */
            items: number;
            /** Snapshots */
            snapshots: number;
            /** Sources */
            sources: number;
        };
        /** IngestResult */
        IngestResult: {
            /** Sources */
            sources: components["schemas"]["Written"][];
        };
        /** InPrompt */
        InPrompt: {
            /**
             * Messages
             * @description How many, from the conversation's end.
             */
            messages: number;
            /** Source Id */
            source_id: string;
        };
        /** IssuedToken */
        IssuedToken: {
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Fleet Admin */
            fleet_admin: boolean;
            /** History */
            history: boolean;
            /** Id */
            id: string;
            /** Name */
            name: string;
            /** Requests Per Minute */
            requests_per_minute: number | null;
            /** Revoked At */
            revoked_at: string | null;
            /** Roles */
            roles: {
                [key: string]: "reader" | "writer" | "admin";
            };
            scope: components["schemas"]["Scope"] | null;
            /**
             * Token
             * @description Shown this once.
             */
            token: string;
            /** Trusted */
            trusted: boolean;
        };
        /** Item */
        Item: {
            /** Channels */
            channels: ("exact" | "lexical" | "semantic" | "graph")[];
            /**
             * Citation
             * @description What stands before it in the result's `text`, such as `[c1]`.
             */
            citation?: string | null;
            claim?: components["schemas"]["Qualifications"] | null;
            /**
             * Followup
             * @description The position, from 0, of the follow-up that found it.
             */
            followup?: number | null;
            /**
             * Historical
             * @description In history mode: it has since been replaced or retired.
             * @default false
             */
            historical?: boolean;
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "fragment" | "claim" | "code";
            /**
             * Profile
             * @description It is a line of the user's profile.
             * @default false
             */
            profile?: boolean;
            source: components["schemas"]["Attribution"];
            /**
             * Standing
             * @description It comes with every recall in its scope.
             * @default false
             */
            standing?: boolean;
            /** Text */
            text: string;
            /**
             * Text Order
             * @description Its place among the items of the result's `text`, from 0.
             */
            text_order?: number | null;
            /**
             * Truncated
             * @description It is an excerpt: only a part of the fragment is quoted.
             * @default false
             */
            truncated?: boolean;
            witness?: components["schemas"]["Witness"] | null;
        };
        /** Iterative */
        Iterative: {
            /**
             * Max Followups
             * @default 3
             */
            max_followups?: number;
        };
        /** Job[dict[str, Any]] */
        Job_dict_str__Any__: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            /** Result */
            result: {
                [key: string]: unknown;
            } | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** Job[Graphs] */
        Job_Graphs_: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            result: components["schemas"]["Graphs"] | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** Job[GraphView] */
        Job_GraphView_: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            result: components["schemas"]["GraphView"] | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** Job[Imported] */
        Job_Imported_: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            result: components["schemas"]["Imported"] | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** Job[IngestResult] */
        Job_IngestResult_: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            result: components["schemas"]["IngestResult"] | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** Job[Result] */
        Job_Result_: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            result: components["schemas"]["Result"] | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** Job[Snapshot] */
        Job_Snapshot_: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            result: components["schemas"]["Snapshot"] | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** Job[UploadResult] */
        Job_UploadResult_: {
            /** Deadline At */
            deadline_at?: string | null;
            error: components["schemas"]["Problem"] | null;
            /** Finished At */
            finished_at?: string | null;
            /** Id */
            id: string;
            /** Kind */
            kind: string;
            progress?: components["schemas"]["Progress"] | null;
            result: components["schemas"]["UploadResult"] | null;
            /** Stages */
            stages: components["schemas"]["Stage"][];
            /**
             * Status
             * @enum {string}
             */
            status: "queued" | "running" | "succeeded" | "failed" | "cancelled";
            /** Submitted At */
            submitted_at: string | null;
            waiting?: components["schemas"]["Waiting"] | null;
            /**
             * Warnings
             * @default []
             */
            warnings?: string[];
        };
        /** LeftOut */
        LeftOut: {
            /** Path */
            path: string;
            /** Reason */
            reason: string;
        };
        /**
         * Location
         * @description From byte `start` until the next location, the text comes from this part of a file.
         */
        Location: {
            /** Page */
            page?: number | null;
            /** Sheet */
            sheet?: string | null;
            /** Slide */
            slide?: number | null;
            /** Start */
            start: number;
        };
        /** Manifest */
        Manifest: {
            /** Created At */
            created_at: string | null;
            /**
             * Environment
             * @description Null for `head`.
             */
            environment: string | null;
            /** Id */
            id: string;
            /** Snapshots */
            snapshots: components["schemas"]["ManifestEntry"][];
        };
        /** ManifestEntry */
        ManifestEntry: {
            /** Repository */
            repository: string;
            /** Revision */
            revision: string;
            /** Snapshot */
            snapshot: string;
            /**
             * State
             * @enum {string}
             */
            state: "committed" | "desired" | "observed";
        };
        /** MarkedLine */
        MarkedLine: {
            /**
             * Mark
             * @enum {string}
             */
            mark: "pinned" | "hidden";
            /** Message Id */
            message_id: string | null;
            /** Source Id */
            source_id: string;
            /**
             * Text
             * @description Its first 500 characters.
             */
            text: string;
        };
        /**
         * Message
         * @description One turn, in recallq's own shape, or as OpenAI's, Anthropic's or Gemini's API takes or returns it.
         *
         *     Validation brings every shape to one: `speaker`, `text`, `tool_text`, and `role` where it differs from `speaker`.
         */
        Message: {
            /**
             * Content
             * @description Stands for `text`. Of a picture, a sound or a file among its parts, only a note such as `[image]` is kept.
             */
            content?: string | (string | {
                [key: string]: unknown;
            })[] | null;
            /** Id */
            id?: string | null;
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Name
             * @description Stands for `speaker`.
             */
            name?: string | null;
            /** Occurred At */
            occurred_at?: string | null;
            /**
             * Role
             * @description Such as `user`, `assistant`, `system` or `tool`. With no `speaker` or `name`, it is the speaker.
             */
            role?: string | null;
            /** Speaker */
            speaker?: string | null;
            /** Text */
            text?: string | null;
            /**
             * Tool Call Id
             * @description It is kept in `metadata`.
             */
            tool_call_id?: string | null;
            /** Tool Calls */
            tool_calls?: {
                [key: string]: unknown;
            }[] | null;
            /**
             * Tool Text
             * @description The message's tool calls and results, as text. `tool_calls` and the tool parts of `content` are added to it.
             */
            tool_text?: string | null;
        };
        /** MessageEdit */
        MessageEdit: {
            /**
             * Text
             * @description In place of all that the message holds, its tool calls and results too.
             */
            text: string;
        };
        /** NewClaim */
        NewClaim: {
            /**
             * For All
             * @description Dimensions that the brain requires and that are left out on purpose.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Multi Valued
             * @description Several values can hold at once, as with allergies. Two such claims are never in conflict.
             * @default false
             */
            multi_valued?: boolean;
            /** Note */
            note?: string | null;
            /** Predicate */
            predicate: string;
            /** @description A dimension that is left out takes the value that the supports agree on. */
            scope?: components["schemas"]["Scope"];
            /**
             * Standing
             * @description It comes with every recall in its scope.
             * @default false
             */
            standing?: boolean;
            /** Subject */
            subject: string;
            /** Supports */
            supports: components["schemas"]["NewSupport"][];
            /** Valid From */
            valid_from?: string | null;
            /**
             * Valid Until
             * @description It holds up to, but not at, this time.
             */
            valid_until?: string | null;
            /** Value */
            value: string | number | boolean;
        };
        /** NewManifest */
        NewManifest: {
            /**
             * Keep Others
             * @description Also list the other repositories of the environment's current manifest, as they are there.
             * @default false
             */
            keep_others?: boolean;
            /** Snapshots */
            snapshots: components["schemas"]["NewManifestEntry"][];
        };
        /** NewManifestEntry */
        NewManifestEntry: {
            /** Repository */
            repository: string;
            /**
             * Snapshot
             * @description A snapshot's ID or its revision, or the first 7 or more characters of either. The newest, if left out.
             */
            snapshot?: string | null;
            /**
             * State
             * @description `observed` says that it was seen running. The writer says so; the service does not check.
             * @default committed
             * @enum {string}
             */
            state?: "committed" | "desired" | "observed";
        };
        /** NewOperation */
        NewOperation: {
            /** Task */
            task: string;
        };
        /**
         * NewPart
         * @description Some files of a snapshot that is too big for one request.
         */
        NewPart: {
            /** Files */
            files: components["schemas"]["CodeFile"][];
        };
        /** NewSnapshot */
        NewSnapshot: {
            coverage?: components["schemas"]["Extraction-Input"];
            /**
             * Files
             * @default []
             */
            files?: components["schemas"]["CodeFile"][];
            /**
             * For All
             * @description Dimensions that the brain requires and that are left out on purpose.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Occurred At
             * @description When the revision was committed.
             */
            occurred_at?: string | null;
            /**
             * Parts
             * @description The IDs of parts that hold further files.
             * @default []
             */
            parts?: string[];
            /** Revision */
            revision: string;
            /**
             * Revive
             * @description Publish it even if the repository, or this snapshot of it, was erased.
             * @default false
             */
            revive?: boolean;
            scope?: components["schemas"]["Scope"];
        };
        /**
         * NewSupport
         * @description A source, one message of it, a span of either, or a code fact.
         */
        NewSupport: {
            /**
             * Bytes
             * @description As in a recalled item's `source`.
             */
            bytes?: [
                number,
                number
            ] | null;
            /**
             * Code
             * @description A code fact: `REPOSITORY:path` or `REPOSITORY:path#Symbol`.
             */
            code?: string | null;
            /** Message Id */
            message_id?: string | null;
            /**
             * Snapshot
             * @description The ID or revision of the code fact's snapshot. The newest, if left out.
             */
            snapshot?: string | null;
            /** Source Id */
            source_id?: string | null;
            /**
             * Version
             * @description The newest, if left out.
             */
            version?: number | null;
        };
        /** NewToken */
        NewToken: {
            /** Expires At */
            expires_at?: string | null;
            /**
             * Fleet Admin
             * @default false
             */
            fleet_admin?: boolean;
            /**
             * History
             * @description It may read old versions, which the admin role always may.
             * @default false
             */
            history?: boolean;
            /** Name */
            name: string;
            /** Requests Per Minute */
            requests_per_minute?: number | null;
            /**
             * Roles
             * @default {}
             */
            roles?: {
                [key: string]: "reader" | "writer" | "admin";
            };
            /** @description Pins the token: its holder cannot widen this. */
            scope?: components["schemas"]["Scope"] | null;
            /**
             * Trusted
             * @description What it writes passes `trusted_only`.
             * @default false
             */
            trusted?: boolean;
        };
        /** NextCall */
        NextCall: {
            /** Fields */
            fields: string[];
            /** Method */
            method: string;
            /** Path */
            path: string;
        };
        /**
         * Operation
         * @description An actor and a scope, frozen.
         */
        Operation: {
            /** Actor */
            actor: string;
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Id */
            id: string;
            scope: components["schemas"]["Scope"];
            /** Task */
            task: string;
        };
        /** Operational */
        Operational: {
            /**
             * Environments
             * @description Where it is deployed or verified. That of the claim's scope, if left out.
             * @default []
             */
            environments?: string[];
            /** Note */
            note?: string | null;
            /**
             * Revision
             * @description The revision that this change replaces. It must be the newest.
             */
            revision: number;
            /**
             * State
             * @enum {string}
             */
            state: "declared" | "implemented" | "deployed" | "verified";
        };
        /** Page[AuditEntry] */
        Page_AuditEntry_: {
            /** Items */
            items: components["schemas"]["AuditEntry"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Brain] */
        Page_Brain_: {
            /** Items */
            items: components["schemas"]["Brain"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[ChatModel] */
        Page_ChatModel_: {
            /** Items */
            items: components["schemas"]["ChatModel"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Claim] */
        Page_Claim_: {
            /** Items */
            items: components["schemas"]["Claim"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[EmbeddingModel] */
        Page_EmbeddingModel_: {
            /** Items */
            items: components["schemas"]["EmbeddingModel"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Environment] */
        Page_Environment_: {
            /** Items */
            items: components["schemas"]["Environment"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[ErasureEntry] */
        Page_ErasureEntry_: {
            /** Items */
            items: components["schemas"]["ErasureEntry"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[FleetJob] */
        Page_FleetJob_: {
            /** Items */
            items: components["schemas"]["FleetJob"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Manifest] */
        Page_Manifest_: {
            /** Items */
            items: components["schemas"]["Manifest"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[MarkedLine] */
        Page_MarkedLine_: {
            /** Items */
            items: components["schemas"]["MarkedLine"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Repository] */
        Page_Repository_: {
            /** Items */
            items: components["schemas"]["Repository"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Snapshot] */
        Page_Snapshot_: {
            /** Items */
            items: components["schemas"]["Snapshot"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[SourceSummary] */
        Page_SourceSummary_: {
            /** Items */
            items: components["schemas"]["SourceSummary"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[StoredFile] */
        Page_StoredFile_: {
            /** Items */
            items: components["schemas"]["StoredFile"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Task] */
        Page_Task_: {
            /** Items */
            items: components["schemas"]["Task"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Token] */
        Page_Token_: {
            /** Items */
            items: components["schemas"]["Token"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[Usage] */
        Page_Usage_: {
            /** Items */
            items: components["schemas"]["Usage"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Page[User] */
        Page_User_: {
            /** Items */
            items: components["schemas"]["User"][];
            /**
             * Next
             * @description Pass it as `after` to get the next page. Null on the last.
             */
            next?: string | null;
        };
        /** Part */
        Part: {
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
            /** Id */
            id: string;
        };
        /**
         * Period
         * @description What became of the recalls that ended, or were refused, within some seconds.
         */
        Period: {
            /** Cache Hits */
            cache_hits: number;
            /** Cache Misses */
            cache_misses: number;
            /** Cancelled */
            cancelled: number;
            /** Durable Failed */
            durable_failed: number;
            /**
             * Durable Succeeded
             * @description Writes, purges and the other durable jobs.
             */
            durable_succeeded: number;
            /** Failed */
            failed: number;
            /**
             * P50 Ms
             * @description From the submit to the end, cache hits aside. Within 2% of the time of the recall of that rank.
             */
            p50_ms: number | null;
            /** P95 Ms */
            p95_ms: number | null;
            /**
             * Partial
             * @description Of those, the ones that went on without a channel that failed.
             */
            partial: number;
            /**
             * Rate Limited
             * @description Requests of any kind that were refused by their token's rate.
             */
            rate_limited: number;
            /**
             * Recorded Seconds
             * @description How many of them the counts cover. At 0 nothing is known: Redis has lost the counts, or the fleet was down.
             */
            recorded_seconds: number;
            /**
             * Refused
             * @description By admission control.
             */
            refused: number;
            /** Seconds */
            seconds: number;
            /**
             * Start
             * Format: date-time
             */
            start: string;
            /** Succeeded */
            succeeded: number;
        };
        /**
         * Problem
         * @description An error, as in RFC 9457.
         */
        Problem: {
            /**
             * Code
             * @description Stable: programs may act on it.
             */
            code: string;
            /**
             * Detail
             * @description What happened and what to do.
             */
            detail: string;
            /** Field */
            field?: string | null;
            /** Stage */
            stage?: string | null;
            /** Status */
            status: number;
            /** Title */
            title: string;
            /**
             * Type
             * @default about:blank
             */
            type?: string;
        };
        /** ProfileMark */
        ProfileMark: {
            /**
             * Mark
             * @description What is `pinned` is the first to get a place in its user's profile. What is `hidden` gets none, though a query
             *     still finds it. A null takes the mark off.
             */
            mark: ("pinned" | "hidden") | null;
            /**
             * Message Id
             * @description Left out for a document.
             */
            message_id?: string | null;
            /** Source Id */
            source_id: string;
        };
        /** Progress */
        Progress: {
            /** Done */
            done: number;
            /** Total */
            total: number;
        };
        /** Prune */
        Prune: {
            /**
             * Dry Run
             * @default false
             */
            dry_run?: boolean;
            /**
             * Keep
             * @description How many of the newest snapshots stay, besides those that a manifest lists or a claim cites.
             * @default 1
             */
            keep?: number;
        };
        /** Pruned */
        Pruned: {
            /** Snapshots */
            snapshots: string[];
        };
        /** Qualifications */
        Qualifications: {
            /**
             * Conflicts
             * @description The IDs of up to 10 claims that it conflicts with.
             * @default []
             */
            conflicts?: string[];
            /**
             * Environments
             * @default []
             */
            environments?: string[];
            /**
             * Freshness
             * @enum {string}
             */
            freshness: "current" | "needs_verification" | "superseded";
            /** Id */
            id: string;
            /**
             * Lifecycle
             * @enum {string}
             */
            lifecycle: "active" | "withdrawn";
            /**
             * Operational
             * @enum {string}
             */
            operational: "declared" | "implemented" | "deployed" | "verified";
            /**
             * Review
             * @enum {string}
             */
            review: "proposed" | "accepted" | "rejected";
            /** Revision */
            revision: number;
            /** Superseded By */
            superseded_by?: string | null;
            /** Valid From */
            valid_from?: string | null;
            /** Valid Until */
            valid_until?: string | null;
        };
        /** Queue */
        Queue: {
            /**
             * Depth
             * @description Tasks that wait for a worker, with those held back so that brains take turns, or until an outage is over.
             */
            depth: number;
            /** Name */
            name: string;
            /**
             * Oldest Seconds
             * @description How long the oldest of them has waited.
             */
            oldest_seconds: number | null;
            /** Paused */
            paused: boolean;
            /** Running */
            running: number;
            /** Slot Holders */
            slot_holders: components["schemas"]["SlotHolder"][];
            /**
             * Slots
             * @description The limit of read slots. Null for a queue that takes none.
             */
            slots: number | null;
            /** Waiting For Slot */
            waiting_for_slot: number;
            /**
             * Workers
             * @description How many take tasks from it now.
             */
            workers: number;
        };
        /**
         * QueueActivity
         * @description The stages that ended on a queue, and their mean times.
         */
        QueueActivity: {
            /** Name */
            name: string;
            /** Queue Wait Ms */
            queue_wait_ms: number;
            /** Run Ms */
            run_ms: number;
            /** Slot Wait Ms */
            slot_wait_ms: number;
            /** Stages */
            stages: number;
        };
        /** QueueChange */
        QueueChange: {
            /** Paused */
            paused?: boolean | null;
            /** Slots */
            slots?: number | null;
        };
        /** Recall */
        Recall: {
            /**
             * All Projects
             * @default false
             */
            all_projects?: boolean;
            /**
             * Channels
             * @default [
             *       "exact",
             *       "lexical",
             *       "semantic",
             *       "graph"
             *     ]
             */
            channels?: ("exact" | "lexical" | "semantic" | "graph")[];
            /** Collection */
            collection?: string | null;
            /**
             * Collections
             * @description Any of these. An empty list matches nothing.
             */
            collections?: string[] | null;
            /**
             * Context Bytes
             * @default 8192
             */
            context_bytes?: number;
            /**
             * Context Tokens
             * @description A budget in tokens, by an estimate that errs on the high side. It replaces the default of `context_bytes`.
             */
            context_tokens?: number | null;
            /**
             * Deadline Seconds
             * @description Shortens the deadline; it cannot lengthen it.
             */
            deadline_seconds?: number | null;
            /** @description Look one thing up, and pin it first. */
            exact?: components["schemas"]["Exact"] | null;
            /**
             * Excerpts
             * @description Where the best fragments do not fit whole, items may be runs of sentences, chosen for the question.
             * @default true
             */
            excerpts?: boolean;
            /**
             * Expect
             * @description IDs of sources or messages. The result's `expected` says what became of each.
             * @default []
             */
            expect?: string[];
            /**
             * Explain
             * @default false
             */
            explain?: boolean;
            /**
             * Fact At
             * @description What held then.
             */
            fact_at?: string | null;
            /**
             * For All
             * @description Dimensions that are left out on purpose. With `user_id`, every user's items are seen.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Format
             * @description With `text` the result gains `text`, ready for a prompt, and the budget counts that.
             * @default json
             * @enum {string}
             */
            format?: "json" | "text";
            graph?: components["schemas"]["GraphOptions"];
            /**
             * History
             * @description The conversation's earlier messages, oldest first, which the query may lean on. The last turn or two count.
             * @default []
             */
            history?: components["schemas"]["Message"][];
            /** @description Stored messages that the model reads anyway, and that are left out. */
            in_prompt?: components["schemas"]["InPrompt"] | null;
            /**
             * Include Metadata
             * @description The metadata keys to show on each item.
             * @default []
             */
            include_metadata?: string[];
            /** @description Makes this the first phase of a two-phase recall. */
            iterative?: components["schemas"]["Iterative"] | null;
            /**
             * Keep Duplicates
             * @description Return each of the items that have the same text, and not only the best.
             * @default false
             */
            keep_duplicates?: boolean;
            /**
             * Knowledge At
             * @description What the brain knew then.
             */
            knowledge_at?: string | null;
            /**
             * Limit
             * @default 10
             */
            limit?: number;
            /** Manifest */
            manifest?: string | null;
            /**
             * Metadata
             * @description Each key must have exactly this value, or a list that holds it.
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /**
             * Mode
             * @default investigation
             * @enum {string}
             */
            mode?: "investigation" | "strict_accepted" | "strict_operational" | "history";
            /** Occurred Before */
            occurred_before?: string | null;
            /** Occurred From */
            occurred_from?: string | null;
            /**
             * On Channel Failure
             * @default refuse
             * @enum {string}
             */
            on_channel_failure?: "refuse" | "partial";
            /**
             * Operation
             * @description Use the scope that this operation froze.
             */
            operation?: string | null;
            /**
             * Profile
             * @description Add what lasts about the user whom the scope names, in their own words. It takes the rest of `standing_share`
             *     and whatever the matches leave: with no query, the whole budget. It does not count against `limit`.
             * @default false
             */
            profile?: boolean;
            /**
             * Project Only
             * @description Leave out the items that have no project.
             * @default false
             */
            project_only?: boolean;
            /**
             * Query
             * @description Left out, with a scope or a filter: its claims, then its newest items.
             */
            query?: string | null;
            /**
             * Reference Time
             * @description What "last week" is measured from. Now, if left out.
             */
            reference_time?: string | null;
            /**
             * Rerank
             * @description The brain's reranker also scores the best candidates.
             * @default false
             */
            rerank?: boolean;
            scope?: components["schemas"]["Scope"];
            /** Semantic Min Similarity */
            semantic_min_similarity?: number | null;
            /**
             * Source Diversity
             * @default true
             */
            source_diversity?: boolean;
            /**
             * Source Ids
             * @description Any of these. An empty list matches nothing.
             */
            source_ids?: string[] | null;
            /**
             * Source Prefix
             * @description What the source's ID must start with.
             */
            source_prefix?: string | null;
            /** Speaker */
            speaker?: string | null;
            /**
             * Standing Share
             * @description The most of the budget that standing items may take. They do not count against `limit`.
             * @default 0.25
             */
            standing_share?: number;
            /**
             * Trusted Only
             * @default false
             */
            trusted_only?: boolean;
            /**
             * Where
             * @description A filter on metadata as in MongoDB, such as `{"sev": {"$gte": 3}}`. The operators are `$eq $ne $gt $gte $lt $lte
             *     $in $nin $contains $exists $and $or $not`, and a dot in a key steps into an object.
             */
            where?: {
                [key: string]: unknown;
            } | null;
        };
        /**
         * Extraction
         * @description What the extractor could and could not make out.
         */
        recallq__wire__code__Extraction: {
            /**
             * External
             * @description References that lead out of it, to a dependency or the standard library.
             * @default 0
             */
            external?: number;
            /** Extractor */
            extractor?: string | null;
            /**
             * Resolved
             * @description References that lead to a fact of the snapshot.
             * @default 0
             */
            resolved?: number;
            /**
             * Skipped
             * @description Files that are not in: secrets, links, binary and outsized files.
             * @default []
             */
            skipped?: components["schemas"]["LeftOut"][];
            /**
             * Unnamed
             * @description How many more files belong in those two lists.
             * @default 0
             */
            unnamed?: number;
            /**
             * Unparsed
             * @description Files with syntax errors. Their text is in, with the symbols that could be read.
             * @default []
             */
            unparsed?: components["schemas"]["LeftOut"][];
            /**
             * Unresolved
             * @default 0
             */
            unresolved?: number;
        };
        /**
         * Extraction
         * @description A brain's policy, and what extraction has done there so far.
         */
        recallq__wire__extraction__Extraction: {
            /** Calls */
            calls: number;
            /**
             * Claims Discarded
             * @description Proposals that were malformed, did not quote a message, were known already, or had been rejected.
             */
            claims_discarded: number;
            /** Claims Kept */
            claims_kept: number;
            /** @description Why the last call failed, if it did. */
            error: components["schemas"]["Problem"] | null;
            /** Input Tokens */
            input_tokens: number;
            /**
             * Messages Failed
             * @description The model gave no usable answer for them. A backfill tries them again.
             */
            messages_failed: number;
            /** Messages Read */
            messages_read: number;
            /**
             * Model
             * @description Null while extraction is off.
             */
            model: string | null;
            /** Needs Review */
            needs_review: boolean;
            /**
             * Output Tokens
             * @description As the endpoint reported them.
             */
            output_tokens: number;
            /** Wait Seconds */
            wait_seconds: number;
            /**
             * Waiting Conversations
             * @description Those with messages that are still to be read, or claims that are still to be stored.
             */
            waiting_conversations: number;
        };
        /**
         * RedisLoss
         * @description Redis lost its data between two times: the recalls in flight, the cache, and the figures up to then.
         */
        RedisLoss: {
            /**
             * Last Seen At
             * Format: date-time
             */
            last_seen_at: string;
            /**
             * Noticed At
             * Format: date-time
             */
            noticed_at: string;
            /**
             * Reported Lost
             * @description The jobs that have since been answered with `job_lost`. Some may have ended before the loss.
             */
            reported_lost: number;
            /**
             * Unfinished Recalls
             * @description When it was last seen, which is up to a second before the loss.
             */
            unfinished_recalls: number;
        };
        /** Reembedding */
        Reembedding: {
            /** Dimension */
            dimension: number;
            /** @description What it waits for, or why it has stopped. Choosing the model again takes up one that has stopped. */
            error: components["schemas"]["Problem"] | null;
            /** Name */
            name: string;
            progress: components["schemas"]["Progress"] | null;
        };
        /**
         * Relation
         * @description An edge that the writer records between two names, with the source as its evidence.
         */
        Relation: {
            /** Object */
            object: string;
            /** Relation */
            relation: string;
            /** Subject */
            subject: string;
        };
        /** Repository */
        Repository: {
            /** Name */
            name: string;
            newest: components["schemas"]["Snapshot"];
            /** Snapshots */
            snapshots: number;
        };
        /** Result */
        Result: {
            /** Cached */
            cached: boolean;
            context: components["schemas"]["Context"];
            /**
             * Context Bytes
             * @description The size of `text` if there is one, and else of `context` as compact JSON.
             */
            context_bytes: number;
            /**
             * Context Tokens
             * @description The same in estimated tokens, if the budget was given in them.
             */
            context_tokens?: number | null;
            coverage: components["schemas"]["Coverage"];
            /**
             * Epoch
             * @description The state of the brain that it was read from.
             */
            epoch: number;
            /** Expected */
            expected?: components["schemas"]["Expected"][] | null;
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
            /** Explain */
            explain?: components["schemas"]["Explained"][] | null;
            graph: components["schemas"]["GraphReport"];
            iterative?: components["schemas"]["Round"] | null;
            /**
             * Status
             * @enum {string}
             */
            status: "results" | "insufficient_support" | "no_match";
            /**
             * Support
             * @description From 0 to 1, how likely the brain is to hold an answer. It is no proof of one. None if nothing was asked.
             */
            support?: number | null;
            /**
             * Text
             * @description With `format: text`, the context as a model should read it.
             */
            text?: string | null;
        };
        /**
         * Retention
         * @description Limits on each source's old versions. One that passes either is deleted, unless a claim cites it.
         */
        Retention: {
            /**
             * Days
             * @description How long to keep one after it was replaced.
             */
            days?: number | null;
            /**
             * Versions
             * @description How many to keep, besides the newest.
             */
            versions?: number | null;
        };
        /** RetiredFiles */
        RetiredFiles: {
            /**
             * Names
             * @description Those that had a source that the caller may change.
             */
            names: string[];
        };
        /** Review */
        Review: {
            /**
             * Decision
             * @description `proposed` takes an earlier decision back.
             * @enum {string}
             */
            decision: "proposed" | "accepted" | "rejected";
            /** Note */
            note?: string | null;
            /**
             * Revision
             * @description The revision that this change replaces. It must be the newest.
             */
            revision: number;
            /**
             * Withhold Evidence
             * @description A rejection withholds the cited spans. True withholds whole sources that are cited too; false, nothing.
             */
            withhold_evidence?: boolean | null;
        };
        /**
         * Revise
         * @description What is left out stays as it is; a time that is null is cleared.
         *
         *     The claim is then proposed and active, unless only `standing` is changed.
         */
        Revise: {
            /** Note */
            note?: string | null;
            /**
             * Revision
             * @description The revision that this change replaces. It must be the newest.
             */
            revision: number;
            /** Standing */
            standing?: boolean | null;
            /** Supports */
            supports?: components["schemas"]["NewSupport"][] | null;
            /** Valid From */
            valid_from?: string | null;
            /** Valid Until */
            valid_until?: string | null;
            /** Value */
            value?: string | number | boolean | null;
        };
        /**
         * Round
         * @description Where a two-phase recall stands.
         */
        Round: {
            /** Ask */
            ask: string;
            bounds: components["schemas"]["Bounds"];
            /** Continuation */
            continuation: string;
            /**
             * Followups Dropped
             * @default []
             */
            followups_dropped?: number[];
            /**
             * Followups Used
             * @description Positions, from 0: queries are never echoed.
             * @default []
             */
            followups_used?: number[];
            /**
             * Leads
             * @description Rare names in the items that the query lacks: likely bridges.
             */
            leads: string[];
            /**
             * Merged Ids
             * @default []
             */
            merged_ids?: string[];
            next_call: components["schemas"]["NextCall"];
            /**
             * Prior Ids
             * @description Every item returned so far, this round's too.
             */
            prior_ids: string[];
            /** Recall Calls */
            recall_calls: number;
            /** Round */
            round: number;
        };
        /**
         * Scope
         * @description A recall that names a dimension sees what has that value or has none. Lists match if they overlap.
         *
         *     One that names no `user_id` sees no user's items. A dimension has a value or is left out, and is never null.
         */
        Scope: {
            /** Agent Id */
            agent_id?: string;
            /**
             * Areas
             * @default []
             */
            areas?: string[];
            /** Environment */
            environment?: string;
            /** Project */
            project?: string;
            /**
             * Repositories
             * @default []
             */
            repositories?: string[];
            /** Session Id */
            session_id?: string;
            /** User Id */
            user_id?: string;
        };
        /**
         * SignIn
         * @description A token, or the code from a sign-in link.
         */
        SignIn: {
            /** Secret */
            secret: string;
        };
        /** SignInLink */
        SignInLink: {
            /**
             * Code
             * @description Good for one sign-in.
             */
            code: string;
            /**
             * Expires At
             * Format: date-time
             */
            expires_at: string;
        };
        /** SlotHolder */
        SlotHolder: {
            /**
             * Expires At
             * Format: date-time
             * @description When the lease lapses, unless its worker renews it.
             */
            expires_at: string;
            /** Job */
            job: string;
            /** Stage */
            stage: string;
            /** Worker */
            worker: string;
        };
        /** Snapshot */
        Snapshot: {
            coverage: components["schemas"]["recallq__wire__code__Extraction"];
            /** Files */
            files: number;
            /**
             * Id
             * @description A digest of its content: publishing the same again gives the same snapshot.
             */
            id: string;
            /** Occurred At */
            occurred_at: string | null;
            /**
             * Published At
             * Format: date-time
             */
            published_at: string;
            /** Relations */
            relations: number;
            /** Repository */
            repository: string;
            /** Revision */
            revision: string;
            scope: components["schemas"]["Scope"];
            /**
             * State
             * @enum {string}
             */
            state: "indexing" | "searchable";
            /** Symbols */
            symbols: number;
        };
        /**
         * Source
         * @description A document, with `text`, or a conversation, with `messages`.
         */
        Source: {
            /**
             * Aliases
             * @description Other names for what the source is about.
             * @default []
             */
            aliases?: string[];
            /** Collection */
            collection?: string | null;
            /**
             * Expires At
             * @description When it is erased.
             */
            expires_at?: string | null;
            /**
             * For All
             * @description Dimensions that are left out on purpose. With `user_id`, it is for every user to see.
             * @default []
             */
            for_all?: ("project" | "user_id" | "agent_id" | "session_id" | "environment" | "repositories" | "areas")[];
            /**
             * Id
             * @description Made up if left out. Sent again with other content, it makes a new version.
             */
            id?: string | null;
            /**
             * Locations
             * @default []
             */
            locations?: components["schemas"]["Location"][];
            /** Messages */
            messages?: components["schemas"]["Message"][] | null;
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /** Occurred At */
            occurred_at?: string | null;
            /**
             * Origin
             * @description A URL, path or parent. Sources with one origin are one source group.
             */
            origin?: string | null;
            /**
             * Relations
             * @default []
             */
            relations?: components["schemas"]["Relation"][];
            /**
             * Revive
             * @description Store it even if it was erased earlier.
             * @default false
             */
            revive?: boolean;
            scope?: components["schemas"]["Scope"];
            /**
             * Standing
             * @description It comes with every recall in its scope.
             */
            standing?: boolean | null;
            /** Text */
            text?: string | null;
            /** Title */
            title?: string | null;
        };
        /** SourceBatch */
        SourceBatch: {
            /** Sources */
            sources: components["schemas"]["Source"][];
        };
        /** SourceSummary */
        SourceSummary: {
            /** Bytes */
            bytes: number;
            /** Collection */
            collection: string | null;
            /** Expires At */
            expires_at: string | null;
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "document" | "conversation";
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /** Occurred At */
            occurred_at: string | null;
            /** Origin */
            origin: string | null;
            scope: components["schemas"]["Scope"];
            /**
             * Standing
             * @default false
             */
            standing?: boolean;
            /**
             * State
             * @enum {string}
             */
            state: "indexing" | "searchable" | "superseded" | "retired";
            /** Title */
            title: string | null;
            /** Trusted */
            trusted: boolean;
            /** Version */
            version: number;
            /**
             * Withheld
             * @description A rejected claim keeps some or all of its text out of recall.
             * @default false
             */
            withheld?: boolean;
            /**
             * Written At
             * Format: date-time
             */
            written_at: string;
        };
        /** Stage */
        Stage: {
            /** Attempts */
            attempts: number;
            /** Name */
            name: string;
            /** Queue Wait Ms */
            queue_wait_ms: number;
            /**
             * Queued At Ms
             * @description When it was first put on its queue, from the start of the work.
             */
            queued_at_ms: number | null;
            /** Run Ms */
            run_ms: number;
            /** Slot Wait Ms */
            slot_wait_ms: number;
            /**
             * Status
             * @enum {string}
             */
            status: "pending" | "queued" | "waiting_for_slot" | "running" | "succeeded" | "failed" | "skipped";
        };
        /** StandingChange */
        StandingChange: {
            /** Standing */
            standing: boolean;
        };
        /** StoredFile */
        StoredFile: {
            /**
             * Digest
             * @description Of its bytes and labels. Null unless all its sources are searchable, as the file gave them.
             */
            digest: string | null;
            /**
             * Folder
             * @description The mark of the folder that it was sent from, if it was sent with one.
             */
            folder?: string | null;
            /** Name */
            name: string;
            /**
             * Sent Digest
             * @description The digest with which it was last sent, even if it should be sent again.
             * @default
             */
            sent_digest?: string;
        };
        /** StoredMessage */
        StoredMessage: {
            /** Id */
            id: string;
            /**
             * Metadata
             * @default {}
             */
            metadata?: {
                [key: string]: unknown;
            };
            /** Occurred At */
            occurred_at: string | null;
            /**
             * Role
             * @description Null where `speaker` says it.
             */
            role?: string | null;
            /** Speaker */
            speaker: string | null;
            /**
             * Text
             * @description What was said, then any tool calls and results.
             */
            text: string;
        };
        /** StoredSource */
        StoredSource: {
            /** Aliases */
            aliases: string[];
            /** Bytes */
            bytes: number;
            /** Collection */
            collection: string | null;
            /** Expires At */
            expires_at: string | null;
            /** Id */
            id: string;
            /**
             * Kind
             * @enum {string}
             */
            kind: "document" | "conversation";
            /** Locations */
            locations: components["schemas"]["Location"][];
            /** Messages */
            messages: components["schemas"]["StoredMessage"][] | null;
            /** Metadata */
            metadata: {
                [key: string]: unknown;
            };
            /** Occurred At */
            occurred_at: string | null;
            /** Origin */
            origin: string | null;
            /** Relations */
            relations: components["schemas"]["Relation"][];
            scope: components["schemas"]["Scope"];
            /**
             * Standing
             * @default false
             */
            standing?: boolean;
            /**
             * State
             * @enum {string}
             */
            state: "indexing" | "searchable" | "superseded" | "retired";
            /** Text */
            text: string | null;
            /** Title */
            title: string | null;
            /** Trusted */
            trusted: boolean;
            /** Version */
            version: number;
            /**
             * Withheld
             * @description A rejected claim keeps some or all of its text out of recall.
             * @default false
             */
            withheld?: boolean;
            /**
             * Written At
             * Format: date-time
             */
            written_at: string;
        };
        /** Supersede */
        Supersede: {
            /**
             * By
             * @description The claim that takes its place.
             */
            by: string;
            /** Note */
            note?: string | null;
            /**
             * Revision
             * @description The revision that this change replaces. It must be the newest.
             */
            revision: number;
        };
        /** Support */
        Support: {
            /**
             * Bytes
             * @description Null if the whole source is cited.
             */
            bytes: [
                number,
                number
            ] | null;
            /** Code */
            code: string | null;
            /**
             * Excerpt
             * @description How the cited text begins. Null for a whole conversation, and without the `history` grant once it has changed.
             */
            excerpt: string | null;
            /**
             * Intact
             * @description The cited text still stands in the newest version or snapshot.
             */
            intact: boolean;
            /** Message Id */
            message_id: string | null;
            /** Source Id */
            source_id: string | null;
            /** Version */
            version: number | null;
        };
        /** Symbol */
        Symbol: {
            /**
             * Kind
             * @description Such as `class`, `function`, `method`, `route` or `package`.
             */
            kind: string;
            /**
             * Lines
             * @description The first and the last. A line ends at a line feed.
             */
            lines: [
                number,
                number
            ];
            /**
             * Name
             * @description Unique in its file, and qualified within it: `Celery.send_task`.
             */
            name: string;
            /**
             * Provides
             * @description The names by which other repositories refer to it.
             * @default []
             */
            provides?: string[];
            /**
             * Relations
             * @default []
             */
            relations?: components["schemas"]["CodeRelation"][];
        };
        /** Task */
        Task: {
            /** Id */
            id: string;
            scope: components["schemas"]["Scope"];
            /**
             * Updated At
             * Format: date-time
             */
            updated_at: string;
        };
        /** TaskScope */
        TaskScope: {
            scope: components["schemas"]["Scope"];
        };
        /** Token */
        Token: {
            /**
             * Created At
             * Format: date-time
             */
            created_at: string;
            /** Expires At */
            expires_at: string | null;
            /** Fleet Admin */
            fleet_admin: boolean;
            /** History */
            history: boolean;
            /** Id */
            id: string;
            /** Name */
            name: string;
            /** Requests Per Minute */
            requests_per_minute: number | null;
            /** Revoked At */
            revoked_at: string | null;
            /** Roles */
            roles: {
                [key: string]: "reader" | "writer" | "admin";
            };
            scope: components["schemas"]["Scope"] | null;
            /** Trusted */
            trusted: boolean;
        };
        /** UploadResult */
        UploadResult: {
            /** Files */
            files: components["schemas"]["FileReport"][];
            /** Sources */
            sources: components["schemas"]["Written"][];
        };
        /**
         * Usage
         * @description One day, in UTC. Tokens are those that a model's service reported, so a local model has none.
         */
        Usage: {
            /**
             * Bytes Stored
             * @description The text of sources, with their old versions, and of code: at the end of the day, or now if that is today.
             */
            bytes_stored: number;
            /**
             * Cache Hits
             * @description Those of them that were answered from the cache.
             */
            cache_hits: number;
            /** Chat Input Tokens */
            chat_input_tokens: number;
            /** Chat Output Tokens */
            chat_output_tokens: number;
            /**
             * Day
             * Format: date
             */
            day: string;
            /** Embedding Tokens */
            embedding_tokens: number;
            /**
             * Recalls
             * @description Recalls and follow-up rounds that were admitted, however they ended.
             */
            recalls: number;
            /** Rerank Tokens */
            rerank_tokens: number;
            /**
             * Writes
             * @description Batches, appends, uploads, claims, snapshots and imports that succeeded.
             */
            writes: number;
        };
        /**
         * User
         * @description Counts of what has this `user_id`, and so would be erased with the user. What is shared is not counted.
         */
        User: {
            /**
             * Bytes
             * @description Of the text of the sources' newest versions.
             */
            bytes: number;
            /**
             * Claims
             * @description Withdrawn, rejected and superseded ones too.
             */
            claims: number;
            /**
             * Conversations
             * @description Retired ones too, as with documents.
             */
            conversations: number;
            /** Documents */
            documents: number;
            /** Id */
            id: string;
            /**
             * Last Written At
             * @description Of a source or a claim.
             */
            last_written_at: string | null;
            /** Messages */
            messages: number;
            /** Snapshots */
            snapshots: number;
            /** Tasks */
            tasks: number;
        };
        /** Vertex */
        Vertex: {
            /**
             * Id
             * @description The item's ID.
             */
            id: string;
            /** Source */
            source: string;
            /** Symbol */
            symbol?: string | null;
        };
        /** ViewEdge */
        ViewEdge: {
            /**
             * Code
             * @description For an edge in code, the line that makes it.
             */
            code?: string | null;
            /** End */
            end: string;
            /** Evidence */
            evidence: string;
            /**
             * Family
             * @enum {string}
             */
            family: "structural" | "provenance" | "recorded" | "inferred";
            /** Relation */
            relation: string;
            /** Start */
            start: string;
        };
        /** ViewVertex */
        ViewVertex: {
            /**
             * Excerpt
             * @description The beginning of its text.
             */
            excerpt?: string | null;
            /**
             * Id
             * @description Pass it as `start` to look around it.
             */
            id: string;
            /**
             * Item
             * @description The ID that it has in a recall's context.
             */
            item?: string | null;
            /**
             * Kind
             * @description `source`, `fragment`, `entity`, `claim`, `file`, or a symbol's kind.
             */
            kind: string;
            /** Label */
            label: string;
            source?: components["schemas"]["Attribution"] | null;
            /** X */
            x?: number | null;
            /** Y */
            y?: number | null;
        };
        /**
         * Waiting
         * @description Why accepted work does not go on just now. It goes on by itself once the cause has passed.
         */
        Waiting: {
            /**
             * Code
             * @description Stable: programs may act on it.
             */
            code: string;
            /**
             * Detail
             * @description What happened and what to do.
             */
            detail: string;
            /** Field */
            field?: string | null;
            /**
             * Retry At
             * @description When it is tried next. Null if it takes a write to try again.
             */
            retry_at?: string | null;
            /** Stage */
            stage?: string | null;
            /** Status */
            status: number;
            /** Title */
            title: string;
            /**
             * Type
             * @default about:blank
             */
            type?: string;
        };
        /**
         * Witness
         * @description How the graph came to an item. It is not support, acceptance or permission to act.
         */
        Witness: {
            anchor: components["schemas"]["Vertex"];
            /** Path */
            path: components["schemas"]["Edge"][];
        };
        /** Worker */
        Worker: {
            /** Busy */
            busy: number;
            /** Concurrency */
            concurrency: number;
            /**
             * Heartbeat At
             * Format: date-time
             */
            heartbeat_at: string;
            /** Memory Bytes */
            memory_bytes: number;
            /** Name */
            name: string;
            /**
             * Protocol
             * @description A worker takes tasks only while this is the database's protocol number.
             */
            protocol: number;
            /** Queues */
            queues: string[];
            /**
             * Started At
             * Format: date-time
             */
            started_at: string;
            /**
             * State
             * @enum {string}
             */
            state: "serving" | "draining" | "drained" | "connecting" | "stopping" | "silent";
            /**
             * Tasks
             * @description How many it has begun since it started.
             */
            tasks: number;
            /** Version */
            version: string;
        };
        /**
         * WorkerChange
         * @description It lasts until the worker's process ends.
         */
        WorkerChange: {
            /** Concurrency */
            concurrency?: number | null;
            /**
             * Draining
             * @description True: finish the tasks in hand, and take no more. False: take tasks again.
             */
            draining?: boolean | null;
        };
        /** Written */
        Written: {
            /** Id */
            id: string;
            /** @description The scope of the version before, if this one has another. */
            moved_from?: components["schemas"]["Scope"] | null;
            /**
             * Outcome
             * @enum {string}
             */
            outcome: "created" | "updated" | "unchanged";
            /** Version */
            version: number;
        };
    };
    responses: never;
    parameters: never;
    requestBodies: never;
    headers: never;
    pathItems: never;
}
export type $defs = Record<string, never>;
export type operations = Record<string, never>;
