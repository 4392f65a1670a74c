package dev.heddle.store.state;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.hibernate.dialect.DatabaseVersion;
import org.hibernate.dialect.H2Dialect;
import org.hibernate.dialect.sql.ast.H2SqlAstTranslator;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.persister.entity.mutation.EntityMutationTarget;
import org.hibernate.sql.exec.spi.JdbcOperation;
import org.hibernate.sql.model.MutationOperation;
import org.hibernate.sql.model.ast.ColumnValueBinding;
import org.hibernate.sql.model.internal.OptionalTableUpdate;

/** Hibernate's dialect for H2, with two changes that make writes faster. */
final class EmbeddedDialect extends H2Dialect {
    EmbeddedDialect() {
        super(DatabaseVersion.make(2, 3, 232));
    }

    /** Hibernate assumes too low a limit for H2's varchar and varbinary, and would store every value as a slow large object. */
    @Override
    public int getMaxVarcharLength() {
        return Entities.MAX_CHARS;
    }

    @Override
    public int getMaxVarbinaryLength() {
        return Entities.MAX_CHARS;
    }

    /** Upserts with H2's own {@code merge ... key}. The standard {@code merge ... using} runs a query for each row. */
    @Override
    public MutationOperation createOptionalTableUpdateOperation(
            EntityMutationTarget target, OptionalTableUpdate upsert, SessionFactoryImplementor factory) {
        return new MergeByKey(factory, upsert).createMergeOperation(upsert);
    }

    private static final class MergeByKey extends H2SqlAstTranslator<JdbcOperation> {
        MergeByKey(SessionFactoryImplementor factory, OptionalTableUpdate upsert) {
            super(factory, upsert);
        }

        @Override
        protected void renderMergeStatement(OptionalTableUpdate upsert) {
            List<ColumnValueBinding> columns = Stream.concat(
                            upsert.getKeyBindings().stream(), upsert.getValueBindings().stream())
                    .toList();
            appendSql("merge into " + upsert.getTableName() + names(columns) + " key" + names(upsert.getKeyBindings()));
            String separator = " values (";
            for (ColumnValueBinding column : columns) {
                appendSql(separator);
                column.getValueExpression().accept(this);
                separator = ", ";
            }
            appendSql(')');
        }

        private static String names(List<ColumnValueBinding> columns) {
            return columns.stream()
                    .map(column -> column.getColumnReference().getColumnExpression())
                    .collect(Collectors.joining(", ", " (", ")"));
        }
    }
}
